"""Study folders: their settings, texts, objects and pictures, read and checked."""
