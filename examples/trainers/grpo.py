"""Train with TRL's GRPO. It takes TRL's own options:

python grpo.py --model_name_or_path Qwen/Qwen3-4B --output_dir tuned --max_completion_length 2048
"""

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer, ModelConfig, TrlParser

from tecpatl.adapters.trl import TecpatlReward, rows

settings, model = TrlParser((GRPOConfig, ModelConfig)).parse_args_and_config()
trainer = GRPOTrainer(
    model=model.model_name_or_path,
    args=settings,
    train_dataset=Dataset.from_list(rows(["counter_4bit", "edge_pulse"])),
    reward_funcs=TecpatlReward(timeout=120),
)
trainer.train()
trainer.save_model()
