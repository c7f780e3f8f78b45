// Raises a price by writing back what it read, which loses another worker's update.
const { setTimeout } = require("node:timers/promises");
const { Client } = require("pg");

async function main() {
  const client = new Client({ connectionString: process.env.DATABASE_URL });
  await client.connect();
  const { rows } = await client.query("SELECT price FROM orders WHERE id = 7");
  await setTimeout(120_000);
  await client.query("UPDATE orders SET price = $1 WHERE id = 7", [rows[0].price + 1]);
  await client.end();
}

main();
