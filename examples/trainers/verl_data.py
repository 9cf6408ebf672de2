"""Write the two Parquet files that verl reads, and print the settings to add to its command."""

from datasets import Dataset

from tecpatl.adapters.verl import rows

Dataset.from_list(rows(["counter_4bit", "edge_pulse"])).to_parquet("train.parquet")
Dataset.from_list(rows(["seq_detect_1011", "mux_5way"])).to_parquet("test.parquet")
print(
    "data.train_files=train.parquet",
    "data.val_files=test.parquet",
    "data.max_prompt_length=4096",
    "reward.custom_reward_function.path=pkg://tecpatl.adapters.verl",
    "+reward.custom_reward_function.reward_kwargs.timeout=120",
)
