"""What models and the tasks' text say of each task, learned as its prior."""
