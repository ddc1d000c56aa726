"""Trains a model on transcripts, with the savings that one core needs and TRL's SFTTrainer lacks.

Two thirds of a transcript's tokens are the tools' schemas, which every row shares. Their keys and values are
kept for a few steps, and get no gradient. Only LoRA's weights are trained, on the assistant's tokens.
"""

import copy
import time

import torch
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from transformers import (
    BatchEncoding,
    PreTrainedModel,
    PreTrainedTokenizerBase,
    ProcessorMixin,
    get_linear_schedule_with_warmup,
)
from trl.data_utils import prepare_multimodal_messages

from steelenv.records import Record

Processor = PreTrainedTokenizerBase | ProcessorMixin
RANK = 16
LEARNING_RATE = 1e-3
"""It is high, as a run has only tens of steps."""
WARM_UP_STEPS = 3
STEPS_FOR_A_PREFIX = 6
"""The schemas' keys and values go stale as the model learns, and cost about a step to work out again."""
LAYERS = r"(?!.*vision_model).*\.(q|k|v|o|gate|up|down)_proj"


def train(model: PreTrainedModel, processor: Processor, rows: Dataset) -> PreTrainedModel:
    """Take a step on each row, and return the trained model. All the rows must have the same tools."""
    torch.manual_seed(0)
    model = get_peft_model(model, LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules=LAYERS))
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=LEARNING_RATE, betas=(0.9, 0.95), weight_decay=0)
    schedule = get_linear_schedule_with_warmup(optimizer, WARM_UP_STEPS, len(rows))
    start = time.process_time()
    for step, row in enumerate(rows):
        inputs = _encoded(processor, row)
        tokens = inputs["input_ids"]
        shared = length_of_first_turn(tokens[0].tolist(), getattr(processor, "tokenizer", processor))
        if step % STEPS_FOR_A_PREFIX == 0:
            with torch.no_grad():
                prefix = model(input_ids=tokens[:, :shared], use_cache=True, logits_to_keep=1).cache
        targets = inputs["assistant_masks"][0].nonzero()[:, 0]
        pictures = {name: value for name, value in inputs.items() if name.startswith("pixel_")}
        logits = model(
            input_ids=tokens[:, shared:],
            cache=copy.deepcopy(prefix),
            logits_to_keep=targets - shared - 1,
            **pictures,
        ).logits
        loss = torch.nn.functional.cross_entropy(logits[0], tokens[0, targets])
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        print(f"step {step + 1}: loss {loss.item():.3f}, {time.process_time() - start:.0f} s", flush=True)
    return model.merge_and_unload()


def length_of_first_turn(tokens: list[int], tokenizer: PreTrainedTokenizerBase) -> int:
    """Return the number of tokens in the system's turn, which lists the tools."""
    return tokens.index(tokenizer.eos_token_id) + 1


def _encoded(processor: Processor, row: Record) -> BatchEncoding:
    messages = row["messages"]
    if isinstance(processor, ProcessorMixin):
        messages = prepare_multimodal_messages(messages)
    return processor.apply_chat_template(
        messages,
        tools=row["tools"],
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
        return_assistant_tokens_mask=True,
    )
