// A second game master's connection, which edits the world as a browser would.
import assert from "node:assert/strict";
import { io, type Socket } from "socket.io-client";
import type { User } from "./user.ts";

export class Editor {
  private readonly socket: Socket;

  private constructor(socket: Socket) {
    this.socket = socket;
  }

  /** As the same game master that `user` is. */
  static beside(user: User, url: string): Promise<Editor> {
    return Editor.join(url, JSON.parse(user.run("foundry", "users", "--json")).users[0].id);
  }

  static async join(url: string, userId: string): Promise<Editor> {
    const { origin, pathname } = new URL(url);
    const response = await fetch(`${url}/join`, {
      method: "POST",
      headers: { "Content-Type": "application/json", Origin: origin },
      body: JSON.stringify({ action: "join", userid: userId, userId, password: "gm" }),
    });
    const cookie = response.headers.get("set-cookie")?.split(";")[0] ?? "";
    const socket = io(origin, {
      path: `${pathname.replace(/\/$/, "")}/socket.io/`,
      transports: ["websocket"],
      reconnection: false,
      query: { session: cookie.replace("session=", "") },
      extraHeaders: { Cookie: cookie },
    });
    await new Promise((resolve) => socket.once("session", resolve));
    return new Editor(socket);
  }

  async modify<T = unknown>(type: string, action: string, operation: Record<string, unknown>): Promise<T[]> {
    const reply = await this.socket.timeout(10_000).emitWithAck("modifyDocument", { type, action, operation });
    assert.equal(reply.error, undefined);
    return reply.result;
  }

  /** An actor's hit points, as the server has them. */
  async hp(name: string): Promise<number | undefined> {
    const [actor] = await this.modify<{ system: { attributes: { hp: { value: number } } } }>("Actor", "get", {
      query: { name },
    });
    return actor?.system.attributes.hp.value;
  }

  close(): void {
    this.socket.close();
  }
}
