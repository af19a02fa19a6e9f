// Every record as a resource, on the SDK. The list has no more than the protocol requires.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { forecasts, hotels, hotelsUri, weatherUri } from "./data.js";

serveStdio(() => {
  const server = new McpServer({ name: "resources", version: "1.0.0" });
  const add = (name: string, uri: string, record: object) =>
    server.registerResource(name, uri, {}, () => ({
      contents: [{ uri, text: JSON.stringify(record) }],
    }));
  for (const { city, shown } of hotels) add(shown.name, hotelsUri(city) + shown.id, shown);
  for (const day of forecasts) add(`${day.city} ${day.date}`, weatherUri(day), day);
  return server;
});
