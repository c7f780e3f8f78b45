// Asks a model twice through the client that its argument names: for a whole reply, and for a streamed one.
const messages = [{ role: "user", content: `Say hello to ${crypto.randomUUID()}` }];

const clients = {
  async openai() {
    const { default: OpenAI } = await import("openai");
    const client = new OpenAI({ apiKey: "unused" });
    const reply = await client.chat.completions.create({ model: "m", messages });
    console.log("whole:", reply.choices[0].message.content);
    for await (const event of await client.responses.create({ model: "m", input: messages, stream: true })) {
      if (event.type === "response.output_text.delta") console.log("piece:", event.delta);
    }
  },

  async anthropic() {
    const { default: Anthropic } = await import("@anthropic-ai/sdk");
    const client = new Anthropic({ apiKey: "unused" });
    const request = { model: "m", max_tokens: 10, messages };
    const reply = await client.messages.create(request);
    console.log("whole:", reply.content[0].text);
    for await (const event of await client.messages.create({ ...request, stream: true }, { path: "/v1/streamed" })) {
      if (event.type === "content_block_delta") console.log("piece:", event.delta.text);
    }
  },
};

await clients[process.argv[2]]();
