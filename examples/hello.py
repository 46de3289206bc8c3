"""A provider with no dependencies, for Python 3.11 or later: python3 examples/hello.py

Type `job` to start a job that chains its tools, or `jobs` or `status`.
"""

import asyncio
import contextlib
import itertools
import json
import os
import secrets
import sys
import threading
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

NAME = "hello"
HOME = Path(os.environ.get("GAMEWARDEN_HOME") or Path.home() / ".gamewarden")
MESSAGE_LIMIT = 16 << 20

Json = dict[str, Any]


class Refusal(Exception):
    """An error from the hub."""


class Link:
    """One connection: JSON-RPC, a message to a line, on which both ends ask."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer
        self.ids = itertools.count(1)
        self.asked: dict[int, asyncio.Future[Json]] = {}
        self.calls: dict[int, asyncio.Task[Json]] = {}

    def send(self, **message: Any) -> None:
        if not self.writer.is_closing():
            self.writer.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    async def ask(self, method: str, **params: Any) -> Any:
        if self.writer.is_closing():
            raise ConnectionError("The hub is not running.")
        number = next(self.ids)
        self.asked[number] = asyncio.get_running_loop().create_future()
        self.send(id=number, method=method, params=params)
        response = await self.asked[number]
        if error := response.get("error"):
            raise Refusal(f"{error['message']} {error['data'].get('hint', '')}")
        return response["result"]

    async def listen(self) -> None:
        with contextlib.suppress(OSError):
            while (line := await self.reader.readline()).endswith(b"\n"):
                self.receive(json.loads(line))
        self.writer.close()
        for call in self.calls.values():
            call.cancel()
        for waiting in self.asked.values():
            if not waiting.done():
                waiting.set_exception(ConnectionError("The hub has gone."))

    def receive(self, message: Json) -> None:
        match message:
            case {"method": "provider.invoke", "id": number, "params": params}:
                call = Call(self, number, params["arguments"])
                self.calls[number] = asyncio.ensure_future(TOOLS[params["tool"]][0](call))
                self.calls[number].add_done_callback(lambda _: self.answer(number))
            case {"method": "cancel", "params": {"id": number}} if number in self.calls:
                self.calls[number].cancel()
            case {"id": number} if "method" not in message:
                if not (waiting := self.asked.pop(number)).done():
                    waiting.set_result(message)

    def answer(self, number: int) -> None:
        call = self.calls.pop(number)
        if call.cancelled():
            error = {"code": -32000, "message": "Stopped.", "data": {"code": "cancelled"}}
            self.send(id=number, error=error)
        elif call.exception():
            self.send(id=number, error={"code": -32000, "message": str(call.exception())})
        else:
            self.send(id=number, result={"value": call.result()})


@dataclass
class Call:
    link: Link
    id: int
    arguments: Json


async def greet(call: Call) -> Json:
    return {"greeting": f"Hello, {call.arguments.get('name', 'adventurer')}!"}


async def print_line(call: Call) -> Json:
    # As JSON, so that a caller's text cannot drive this terminal.
    print("printed:", json.dumps(call.arguments["text"]), flush=True)
    return {"printed": call.arguments["text"]}


async def countdown(call: Call) -> Json:
    """A cancellation interrupts its sleep."""
    seconds = int(call.arguments.get("seconds", 3))
    for left in range(seconds, 0, -1):
        call.link.send(method="progress", params={"id": call.id, "message": f"{left} s left"})
        await asyncio.sleep(1)
    return {"seconds": seconds}


async def pretend_purchase(call: Call) -> Json:
    item, gil = call.arguments.get("item", "Hi-Potion"), 1200
    if (await call.link.ask("provider.permission", capability="spend_gil"))["mode"] == "deny":
        raise RuntimeError("Spending is switched off.")
    # Only now is the price known, so the user is asked again.
    summary = f"Buy {item} for {gil} gil"
    answer = await call.link.ask("provider.approve", id=call.id, capability="spend_gil", summary=summary)
    return {"item": item, "gil": gil, "approved": answer["approved"]}


def takes(name: str, schema: Json, **more: Any) -> Json:
    return {"type": "object", "properties": {name: schema}, "additionalProperties": False, **more}


TEXT = {"type": "string", "maxLength": 200}
SECONDS = {"type": "integer", "minimum": 1, "maximum": 3600}
TOOLS: dict[str, tuple[Callable[[Call], Awaitable[Json]], str, str, Json]] = {
    "hello_greet": (greet, "Greets someone.", "read_game", takes("name", TEXT)),
    "hello_print": (print_line, "Prints a line in its terminal.", "game_ui", takes("text", TEXT, required=["text"])),
    "hello_countdown": (countdown, "Counts down.", "game_ui", takes("seconds", SECONDS)),
    "hello_pretend_purchase": (pretend_purchase, "Pretends to buy an item.", "spend_gil", takes("item", TEXT)),
}
STEPS = [
    {"id": "hi", "tool": "hello_greet"},
    {"id": "count", "tool": "hello_countdown", "args": {"seconds": 3}},
    {"tool": "wait", "args": {"seconds": 0.1}},
    {"id": "buy", "tool": "hello_pretend_purchase"},
    {"tool": "hello_print", "args": {"text": "{{hi.greeting}} {{count.seconds}} s, approved: {{buy.approved}}"}},
]


def own_key() -> str:
    """Made at the first start. It proves that the name is still ours."""
    HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = HOME / f"provider-{NAME}.key"
    with contextlib.suppress(FileExistsError), open(path, "x", opener=lambda at, how: os.open(at, how, 0o600)) as file:
        file.write(secrets.token_hex(32))
    return path.read_text().strip()


async def connect() -> Link:
    socket = json.loads((HOME / "hub.json").read_bytes())["socket"]
    if sys.platform != "win32":
        return Link(*await asyncio.open_unix_connection(socket, limit=MESSAGE_LIMIT))
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(MESSAGE_LIMIT)
    protocol = asyncio.StreamReaderProtocol(reader)
    transport, _ = await loop.create_pipe_connection(lambda: protocol, rf"\\.\pipe\{socket}")
    return Link(reader, asyncio.StreamWriter(transport, protocol, reader, loop))


async def register(link: Link) -> None:
    await link.ask("provider.hello", protocol=1, name=NAME, key=own_key())
    tools = [
        {"name": name, "description": description, "capabilities": [capability], "inputSchema": schema}
        for name, (_, description, capability, schema) in TOOLS.items()
    ]
    about = "Shows what a provider can do."
    await link.ask("provider.register", description=about, version="1.0", tools=tools, uses=["wait"])


async def obey(link: Link | None, command: str) -> Any:
    match command:
        case _ if link is None:
            raise ConnectionError("The hub is not running. `gamewarden hub start` starts it.")
        case "job":
            return await link.ask("provider.call", tool="start_job", arguments={"name": "Hello", "steps": STEPS})
        case "jobs":
            return await link.ask("provider.call", tool="list_jobs")
        case "status":
            return await link.ask("provider.status")
    raise Refusal("Type job, jobs or status.")


async def main() -> None:
    loop = asyncio.get_running_loop()
    link: Link | None = None

    def read_commands() -> None:
        for line in sys.stdin:
            try:
                answer = asyncio.run_coroutine_threadsafe(obey(link, line.strip()), loop).result()
                print(json.dumps(answer), flush=True)
            except (Refusal, OSError) as error:
                print("error:", error, flush=True)

    threading.Thread(target=read_commands, daemon=True).start()
    print(f"Review it with `gamewarden providers enable {NAME}`. Then type job, jobs or status.", flush=True)
    # Hubs come and go, and each one is registered with.
    while True:
        with contextlib.suppress(OSError):
            link = await connect()
            await asyncio.gather(link.listen(), register(link))
        await asyncio.sleep(0.2)


if __name__ == "__main__":
    try:
        asyncio.run(main())
    except Refusal as refusal:
        sys.exit(f"error: {refusal}")
    except KeyboardInterrupt:
        pass
