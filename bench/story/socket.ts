// Plain JSON over a WebSocket: no envelope, no list of operations and no checks.
import { WebSocketServer } from "ws";
import { type Day, getWeather, type Search, searchHotels } from "./data.js";
import { textOfFrame } from "./frames.js";

type Request = ({ op: "search_hotels" } & Search) | ({ op: "get_weather" } & Day);

const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
server.on("listening", () => console.log(JSON.stringify(server.address())));
server.on("connection", (socket) =>
  socket.on("message", (frame) => {
    const request: Request = JSON.parse(textOfFrame(frame));
    socket.send(
      JSON.stringify(request.op === "get_weather" ? getWeather(request) : searchHotels(request)),
    );
  }),
);
