"""Plays rows through `Environment` with a text model, which always takes its likeliest token.

A batch's chats are laid out in one sequence, under a mask that keeps them apart. So they share one copy of
the tools' schemas, where `generate` would work out and keep a copy for each.
"""

from itertools import accumulate
from typing import Any

import torch
from transformers import AttentionInterface, DynamicCache, PreTrainedModel, PreTrainedTokenizerBase
from trl.chat_template_utils import parse_response

import steelenv
from benchmarks.training.supervised import length_of_first_turn
from steelenv.records import Record

MOST_TOKENS = 400
"""The model may write so many tokens in an episode. The benchmark checks that the oracle needs fewer."""
CHATS_IN_A_BATCH = 12
"""More would make each token attend to too long a sequence."""
_SHARED = -1
"""This owner marks the tokens that every chat sees."""


class Chat:
    """One episode, whose calls are parsed and answered as TRL's GRPO trainer does it."""

    def __init__(self, row: Record, tokenizer: PreTrainedTokenizerBase) -> None:
        self._tokenizer = tokenizer
        self._tools = row["tools"]
        self.environment = steelenv.Environment(pictures=False, tools=self._tools)
        self.environment.reset(**row)
        self.messages = list(row["prompt"])
        self._prompt = tokenizer.encode(self._text(add_generation_prompt=True))
        self.unread = self._prompt
        """The model has still to read these tokens. There are none once the chat has ended."""
        self.written = 0
        self._turn = []

    def write(self, token: int) -> None:
        self._turn.append(token)
        self.written += 1
        self.unread = [token]
        if token == self._tokenizer.eos_token_id or self.written == MOST_TOKENS:
            self._end_turn()

    def _end_turn(self) -> None:
        message = parse_response(self._tokenizer, self._turn, prefix=self._prompt, tools=self._tools)
        self.messages.append(message)
        self._turn = []
        before = self._text().rstrip()
        calls = [call["function"] for call in message.get("tool_calls", [])]
        for call in calls:
            self.messages.append({"role": "tool", "name": call["name"], "content": self._answer(call)})
        if calls and self.written < MOST_TOKENS:
            self.unread += self._tokenizer.encode(self._text(add_generation_prompt=True).removeprefix(before))
        else:
            self.unread = []

    def _answer(self, call: Record) -> str:
        names = [tool["function"]["name"] for tool in self._tools]
        if call["name"] not in names or not isinstance(call["arguments"], dict):
            return "There is no such tool, or its arguments are not an object."
        return getattr(self.environment, call["name"])(**call["arguments"])

    def _text(self, **options: Any) -> str:
        return self._tokenizer.apply_chat_template(
            self.messages, tools=self._tools, tokenize=False, **options
        )


def play(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, rows: list[Record]) -> list[Chat]:
    """Return each row's ended chat. All the rows must have the same tools."""
    AttentionInterface.register("shared_keys", _attention)
    model.set_attn_implementation("shared_keys")
    chats = [Chat(row, tokenizer) for row in rows]
    for first in range(0, len(chats), CHATS_IN_A_BATCH):
        _play_batch(model.eval(), tokenizer, chats[first : first + CHATS_IN_A_BATCH])
    model.set_attn_implementation("sdpa")
    return chats


def _play_batch(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, chats: list[Chat]) -> None:
    sequence = _Sequence(model)
    shared = length_of_first_turn(chats[0].unread, tokenizer)
    sequence.next_tokens({_SHARED: chats[0].unread[:shared]})
    for chat in chats:
        chat.unread = chat.unread[shared:]
    while unread := {number: chat.unread for number, chat in enumerate(chats) if chat.unread}:
        for number, token in sequence.next_tokens(unread).items():
            chats[number].write(token)


class _Sequence:
    """The keys and values of several chats, and the chat that owns each."""

    def __init__(self, model: PreTrainedModel) -> None:
        self._model = model
        self._cache = DynamicCache()
        self._owners = torch.tensor([], dtype=torch.long)

    @torch.no_grad()
    def next_tokens(self, unread: dict[int, list[int]]) -> dict[int, int]:
        """Read each owner's tokens, and return the likeliest token to follow them."""
        new_owners = torch.tensor([owner for owner, tokens in unread.items() for _ in tokens])
        already_read = len(self._owners)
        self._owners = torch.cat([self._owners, new_owners])
        mask = ((self._owners == new_owners[:, None]) | (self._owners == _SHARED)).tril(already_read)
        logits = self._model(
            input_ids=torch.tensor([[token for tokens in unread.values() for token in tokens]]),
            attention_mask=mask[None, None],
            position_ids=mask.sum(dim=1)[None] - 1,
            cache=self._cache,
            logits_to_keep=torch.tensor(list(accumulate(map(len, unread.values())))) - 1,
        ).logits
        return dict(zip(unread, logits[0].argmax(dim=1).tolist(), strict=True))


def _attention(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor,
    scaling: float,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """Attend as transformers does, but with no copy of the keys for each head that shares them."""
    output = torch.nn.functional.scaled_dot_product_attention(
        query, key, value, attn_mask=attention_mask, scale=scaling, enable_gqa=True
    )
    return output.transpose(1, 2), None
