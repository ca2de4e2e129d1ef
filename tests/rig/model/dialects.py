"""The three wire formats: reading a request, and streaming a `Say` or a `Call`."""

import json
import re

from tests.rig.model.script import Call, Say
from tests.rig.waiting import unique

INPUT, ANSWER, RESULT = "input", "answer", "result"


def texts(content):
    if isinstance(content, str):
        return [content]
    return [part["text"] for part in content or () if "text" in part]


class Responses:
    """OpenAI's Responses API, spoken by Codex."""

    def session(self, headers, body):
        return headers.get("thread-id", "")

    def chore(self, body):
        """The answer to a request that is no part of the conversation, such as for a title."""
        return Say('{"title":"Untitled"}') if (body.get("text") or {}).get("format") else None

    def conversation(self, body):
        for item in body["input"]:
            kind = item.get("type", "message")
            if kind.endswith("_output"):
                yield RESULT, "\n".join(texts(item.get("output")))
            elif kind.endswith("_call") or item.get("role") == "assistant":
                yield ANSWER, ""
            else:
                yield from ((INPUT, text) for text in texts(item.get("content")))

    def tools(self, body):
        for tool in body.get("tools", ()):
            if tool["type"] == "namespace":
                yield from (Call(inner["name"], {}, tool["name"]) for inner in tool["tools"])
            elif "name" in tool:
                yield Call(tool["name"])

    def shell(self, command):
        return Call("exec_command", {"cmd": command})

    def stream(self, step, model):
        if isinstance(step, Say):
            content = [{"type": "output_text", "text": step.text}]
            item = {"type": "message", "role": "assistant", "id": unique("m"), "content": content}
        else:
            item = {
                "type": "function_call",
                "call_id": unique("call"),
                "name": step.name,
                "arguments": json.dumps(step.arguments),
                **({"namespace": step.namespace} if step.namespace else {}),
            }
        response = {"id": unique("response")}
        yield {"type": "response.created", "response": response}
        yield {"type": "response.output_item.done", "item": item}
        yield {"type": "response.completed", "response": response}


class Messages:
    """Anthropic's Messages API, spoken by Claude Code."""

    def session(self, headers, body):
        return headers.get("x-claude-code-session-id", "")

    def chore(self, body):
        return None if body.get("tools") else Say("Untitled")

    def conversation(self, body):
        for message in body["messages"]:
            content = message["content"]
            if message["role"] == "assistant":
                yield ANSWER, ""
                continue
            for part in () if isinstance(content, str) else content:
                if part["type"] == "tool_result":
                    yield RESULT, "\n".join(texts(part.get("content")))
            yield from ((INPUT, text) for text in texts(content))

    def tools(self, body):
        return (Call(tool["name"]) for tool in body.get("tools", ()))

    def shell(self, command):
        return Call("Bash", {"command": command, "description": "Run a command"})

    def stream(self, step, model):
        if isinstance(step, Say):
            block, stop = {"type": "text", "text": ""}, "end_turn"
            delta = {"type": "text_delta", "text": step.text}
        else:
            block = {"type": "tool_use", "id": unique("toolu"), "name": step.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
            stop = "tool_use"
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": unique("msg"), "type": "message", "role": "assistant", "content": []}
        yield {"type": "message_start", "message": message | {"model": model, "usage": usage}}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
        yield {"type": "message_stop"}


class ChatCompletions:
    """OpenAI's chat completions, spoken by OpenCode, Copilot CLI and stand-ins."""

    def session(self, headers, body):
        for name in ("x-opencode-session-id", "x-session-id"):
            if name in headers:
                return headers[name]
        # Copilot CLI sends no such header, but its system prompt names the session's folder.
        prompt = "\n".join(texts(body["messages"][0].get("content")))
        folder = re.search(r"session-state[/\\]([0-9a-f-]{36})", prompt)
        return folder[1] if folder else ""

    chore = Messages.chore

    def conversation(self, body):
        for message in body["messages"]:
            if message["role"] == "assistant":
                yield ANSWER, ""
            elif message["role"] == "tool":
                yield RESULT, "\n".join(texts(message["content"]))
            elif message["role"] == "user":
                yield from ((INPUT, text) for text in texts(message["content"]))

    def tools(self, body):
        return (Call(tool[tool["type"]]["name"]) for tool in body.get("tools", ()))

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run a command"})

    def stream(self, step, model):
        if isinstance(step, Say):
            delta, finish = {"content": step.text}, "stop"
        else:
            function = {"name": step.name, "arguments": json.dumps(step.arguments)}
            call = {"index": 0, "id": unique("call"), "type": "function", "function": function}
            delta, finish = {"tool_calls": [call]}, "tool_calls"
        chunk = {"id": unique("chat"), "object": "chat.completion.chunk", "model": model}
        yield chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
        yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]}
        yield "[DONE]"


BY_PATH = {
    "/v1/responses": Responses(),
    "/v1/messages": Messages(),
    "/v1/chat/completions": ChatCompletions(),
}


def server_sent(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
