"""An agent that calls its model with the client that its argument names, at that client's own default address."""

import sys
import time
from typing import TypedDict

ASK = {"model": "any", "max_tokens": 9, "messages": [{"role": "user", "content": "What is the price?"}]}


def report(text):
    print(text, int(time.time() % 60 * 2) / 2)


def use_openai():
    import openai

    client = openai.OpenAI(api_key="none")
    report(client.responses.create(model="any", input="What is the price?").output_text)
    for chunk in client.chat.completions.create(**ASK, stream=True):
        report(chunk.choices[0].delta.content)


def use_anthropic():
    import anthropic

    with anthropic.Anthropic(api_key="none").messages.stream(**ASK) as stream:
        for text in stream.text_stream:
            report(text)


class State(TypedDict):
    price: str


def use_langgraph():
    import openai
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import START, StateGraph

    def ask(state):
        return {"price": openai.OpenAI(api_key="none").responses.create(model="any", input="?").output_text}

    graph = StateGraph(State)
    graph.add_node("ask", ask)
    graph.add_node("wait", lambda state: time.sleep(20))
    graph.add_node("tell", lambda state: report(state["price"]))
    graph.add_edge(START, "ask")
    graph.add_edge(START, "wait")
    graph.add_edge(["ask", "wait"], "tell")
    graph.compile(checkpointer=InMemorySaver()).invoke({"price": ""}, {"configurable": {"thread_id": "1"}})


globals()["use_" + sys.argv[1]]()
