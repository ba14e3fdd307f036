// server-everything listens on every interface, and one of its tools prints the
// environment. Loaded before it, this moves it to a free port on loopback and
// prints its URL.
import { Server } from "node:net";

const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.log(`http://127.0.0.1:${this.address().port}/mcp`));
};
