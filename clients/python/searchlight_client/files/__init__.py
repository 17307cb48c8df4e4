"""Files that hold text among other things. Each kind only finds the text and puts it back.

The rules for the text itself are the daemon's. All that is not translated keeps its bytes.
"""
