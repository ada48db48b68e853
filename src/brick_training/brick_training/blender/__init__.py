"""Photo-realistic scenes. They are drawn here, and rendered by BlenderProc in a process of its own."""
