"""Run word-learning studies: study files, schedules, storage, export, web and command line."""
