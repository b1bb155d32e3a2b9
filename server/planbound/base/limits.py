"""Every size limit, each far above real use. `docs/limits.md` says what happens past one."""

MIB = 1024 * 1024

PLAN_FILE_BYTES = 16 * MIB
PLAN_LINE_CHARACTERS = 64 * 1024
DELEGATE_DEPTH = 32
CEILING_CHAIN = 32
USED_FILES = 256  # That the `use` lines of one block reach, directly or not.
NUMBER = 2**53 - 1  # The largest that every JSON reader keeps exact.
DECIMAL_DIGITS = 400  # On either side of the point, in a tool's argument. Every float has fewer.
EFFECT_REPEATS = 100_000
FILES_PER_GLOB = 10_000
FITTING_STEPS = 10_000

TRACE_LINE_BYTES = 128 * MIB
TRACE_DOCUMENT_BYTES = 256 * MIB
TRACE_HEAD_BYTES = 4 * MIB  # What is read of a file to tell its format, its project or its parent.
RESULT_TEXT_CHARACTERS = 64 * 1024  # What `fails-when` sees of one result: half from each end.
RECORDS_TO_RECOGNISE = 10_000
JSON_DEPTH = 200
PATH_CHARACTERS = 4096
SHELL_LINE_CHARACTERS = 32 * MIB
MASKED_CHARACTERS = 65_536  # Of one text or command. The rest is masked unseen.
SHELL_DEPTH = 40
SED_SCRIPT_CHARACTERS = MIB
SHELL_VARIABLES = 1_000
SHELL_PIECES = 200_000  # Words, quotes and expansions of one line, with its loops unrolled.
EFFECTS_PER_CALL = 10_000
SEARCH_ENTRIES = 200_000
IGNORE_FILE_BYTES = MIB
SEARCH_OUTPUT_CHARACTERS = 4 * MIB

DIAGNOSTICS_PER_FILE = 200
BACKGROUND_TRACE_BYTES = 64 * MIB
RECENT_RUN_BYTES = 512 * MIB
CLOSED_PLAN_TRACE_BYTES = 8 * MIB
WORKSPACE_FILES = 2_000
RUNS_FOR_A_FIRST_PLAN = 10
HOOK_SECONDS = 30  # Half of the time-out that `install` gives the host.
FOLDERS_SEARCHED_BY_DOCTOR = 20_000
OPEN_CALLS = 128  # Of one run, those whose outcome the hook still looks out for.
OUTCOME_SECONDS = 1.0  # How long the hook waits for a recording to tell of a call that its answer rests on.
RUN_IDLE_SECONDS = 24 * 3600  # After so long with no call, a run is no longer in progress.
RUN_LOG_BYTES = 256 * MIB
SARIF_RESULTS = 5_000  # GitHub shows no more of one run.
