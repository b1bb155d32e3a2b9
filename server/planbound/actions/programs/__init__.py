"""The catalogue: all that is known of programs. `docs/programs.md` describes the files in `entries/`.

- `catalogue.find_program(word)` and `catalogue.program_names()` look programs up. A `Program` lists its `commands()`,
  each with its `abilities`, those that options can add (`possible`), and its `examples`.
- `reading.read_command(program, words)` tells what one command line is: its canonical words, its abilities, the role of
  each value, and where its subcommand ends.
- `launches.launch_of(words)` follows launchers and interpreters to what runs in the end.
- `credentials.mask_options(words)` masks the words that hold a credential.

What a command does to files and hosts comes from `shell.effects.shell_action`, which also runs an entry's `code`.
"""
