"""Loads the two small models. Their own chat templates have no tools, so each gets one that TRL can parse."""

import copy
from pathlib import Path

from transformers import (
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoProcessor,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
    ProcessorMixin,
)
from trl.chat_template_utils import (
    add_response_schema,
    qwen3_instruct_2507_training_chat_template,
    qwen3_template,
    qwen3_vl_training_chat_template,
)

TEXT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
VISION_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


def load_tokenizer() -> PreTrainedTokenizerBase:
    tokenizer = AutoTokenizer.from_pretrained(TEXT_MODEL)
    tokenizer.chat_template = qwen3_instruct_2507_training_chat_template
    return add_response_schema(tokenizer)


def load_text_model(name: str | Path = TEXT_MODEL) -> PreTrainedModel:
    return AutoModelForCausalLM.from_pretrained(name, dtype="float32")


def load_processor() -> ProcessorMixin:
    """Return SmolVLM's processor. It sees a picture as one tile, which is quick, but too coarse to read."""
    processor = AutoProcessor.from_pretrained(VISION_MODEL, do_image_splitting=False)
    end_of_turn = processor.tokenizer.eos_token
    template = qwen3_vl_training_chat_template.replace("<|im_end|>", end_of_turn)
    processor.chat_template = template.replace("<|vision_start|><|image_pad|><|vision_end|>", "<image>")
    response_template = copy.deepcopy(qwen3_template)
    response_template["fields"]["content"]["close_pattern"] = rf"{end_of_turn}\s*"
    processor.tokenizer.response_template = response_template
    return processor


def load_vision_model(name: str | Path = VISION_MODEL) -> PreTrainedModel:
    """Return SmolVLM with its picture encoder frozen, which saves most of a step's time."""
    model = AutoModelForImageTextToText.from_pretrained(name, dtype="float32")
    model.model.vision_model.requires_grad_(False)
    return model
