"""The stores other than JSONL. Nothing here is imported unless `storage.type` names one."""
