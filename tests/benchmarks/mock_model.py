"""A chat completions endpoint that adds two numbers, with every tenth sum wrong. `model` sets the delay.

`0` responds immediately, `200` after 200 ms, and `~200` after a long-tailed delay with that mean.
With `max_tokens`, the response has that many words before the sum.
"""

import asyncio
import random
import re
import socket
import sys

import msgspec
import uvloop
from aiohttp import web

QUESTION_PATTERN = re.compile(r"What is (\d+) \+ (\d+)\?")


async def handle_completion(request):
    body = msgspec.json.decode(await request.read())
    left, right = map(int, QUESTION_PATTERN.search(body["messages"][-1]["content"]).groups())
    if delay := float(body["model"].lstrip("~")) / 1000:
        delay_factor = random.Random(left).lognormvariate(-0.5, 1) if body["model"].startswith("~") else 1
        await asyncio.sleep(delay * delay_factor)
    is_judge_request = body["messages"][0]["role"] == "system"
    content = '{"reason": "Right.", "verdict": "pass"}' if is_judge_request else str(left + right + (left % 10 == 9))
    content = "Let me think, step by step. " * (body.get("max_tokens", 0) // 6) + content
    choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12}
    return web.json_response(
        {"id": f"chatcmpl-{left}", "object": "chat.completion", "choices": [choice], "usage": usage}
    )


app = web.Application()
app.add_routes([web.post("/v1/chat/completions", handle_completion)])
listener = socket.socket(fileno=int(sys.argv[1]))
web.run_app(app, sock=listener, backlog=1024, access_log=None, print=None, loop=uvloop.new_event_loop())
