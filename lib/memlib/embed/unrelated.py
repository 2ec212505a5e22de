"""Notes and requests that have nothing to do with one another, or with any user's work.

A model's similarities among these show what "unrelated" looks like under that model.
If they change, raise `calibration.VERSION`.
"""

NOTES = """\
The firmware watchdog resets the board if the main loop stalls for more than two seconds.
Shaders are compiled at build time; editing a .glsl file needs a full rebuild of the renderer.
We chose Kafka over RabbitMQ because consumers must be able to replay a week of sensor events.
The user prefers short variable names in numerical code and dislikes nested ternaries.
Run `cargo xtask dist` to produce the signed archives; plain `cargo build` skips the manifest.
Patient records are pseudonymised before they leave the ward's network, never afterwards.
The simulator assumes SI units everywhere except in legacy/thrust.f90, which uses pounds.
Gradle's configuration cache breaks the protobuf plugin, so it is switched off for that module.
Training diverges when the warm-up is under 500 steps with the larger batch size.
Map tiles above zoom 14 are generated on demand and evicted after a day.
The parser is hand-written on purpose: the generated one gave useless messages for unclosed brackets.
On Windows the installer needs elevation only when the driver version changes.
Audio buffers must be a power of two, or the resampler clicks at each boundary.
Ansible playbooks are applied from the bastion, and the vault file is rotated each quarter.
Level files keep their entities in insertion order, which the replay system depends on.
Use `ScopedLock` rather than locking the scheduler's mutex by hand.
The library catalogue imports MARC records nightly and rejects those with no control number.
Bluetooth pairing fails on older phones unless the advertised name is under twenty bytes.
Ticket numbers go at the end of the branch name, after a short description.
The forecast model reads GRIB files from /data/incoming and writes NetCDF beside them.
A segfault in libtiff on exit is harmless and comes from the order of static destructors.
Subtitles are stored as WebVTT; SRT uploads are converted once and the original is dropped.
Students may resubmit an assignment until the grader has opened it.
The robot arm must be homed after any emergency stop before it accepts a trajectory.
Benchmarks are only comparable when turbo boost is disabled on the runner.
Our Helm chart pins the ingress class, since the cluster has two controllers.
Genome coordinates are zero-based and half-open inside the pipeline, one-based in reports.
The iOS widget shares its state with the app through an app group container.
Spreadsheets exported for the council use semicolons and a decimal comma.
Deprecated functions stay for two minor releases and emit a warning on first use.
DNS changes for the mail domain go through the network team and take about a day.
The chess engine's transposition table is cleared between games but not between moves.
Photos are rotated according to their EXIF orientation before thumbnails are made.
The compiler's optimiser runs constant folding twice, before and after inlining.
Train timetables count hours past 24 for services that run after midnight.
Documentation is built with Sphinx, and warnings are treated as errors.
Elevator controllers report faults over Modbus register 40012.
The plugin API is versioned separately from the editor itself.
Keep the bootloader under 16 KB, or it overlaps the calibration page in flash.
Spark jobs are partitioned by station and day; repartitioning by hour made things slower.
The wiki's search index is rebuilt on Sundays and ignores attachments.
The team meets on Wednesday mornings, and notes go in the shared drive.
Fonts are subset at export, so a PDF cannot be edited to add new glyphs.
VPN certificates are issued per device and revoked when it is wiped.
A `NullPointerException` in `ReportBuilder.render` usually means the template has no footer.
The irrigation schedule is skipped when more than five millimetres of rain are forecast.
We vendor zlib because the system copy on the oldest supported distribution has a known bug.
Multiplayer state is sent as deltas at twenty ticks a second, with a full snapshot every five.
Never reuse a nonce with the same stream cipher; the helper derives one from the message counter.
Accessibility labels on charts describe the trend, not each data point.
Terraform state for the lab lives in a separate bucket with versioning on.
The telescope's raw frames are dark-subtracted before stacking.
Lua scripts run in a sandbox with no access to `io` or `os`.
Household survey weights are recalculated after each census.
The command line tool reads its defaults from an ini file in the current directory.
Pull requests from outside contributors need a signed agreement before they are merged.
Ship positions older than ten minutes are drawn hollow on the radar view.
The tokenizer treats a tab as eight columns when it reports positions.
Laser cutter jobs are queued by material so that the bed is changed less often.
Calendar invitations carry the organiser's time zone, and recurrences are expanded on the server.
Please explain the reasoning before showing any code.
The kernel module has to be rebuilt after each header update.
Recipes scale linearly, except for yeast and salt.
Caroline said the hike was lovely, although it rained on the way back.
I started learning the cello last winter and practise most evenings.
The museum is closed on Mondays and free on the first Sunday of the month.
My sister is moving to Lisbon in the spring for a new job.
Thanks, that makes sense. I will have a look tomorrow and let you know.
The match ended in a draw after a late penalty.
Die Sicherung wird jede Nacht um drei Uhr auf das Band geschrieben.
def area(radius): return math.pi * radius ** 2
SELECT name, COUNT(*) FROM birds GROUP BY name ORDER BY 2 DESC;
""".splitlines()

REQUESTS = """\
why is the sidebar flickering when I resize the window
rename this helper and update its callers
how tall is the highest mountain in Africa
the barcode scanner returns an extra digit sometimes
can you write a limerick about a penguin
add a keyboard shortcut for muting the microphone
what is the difference between a trait and an interface
make the dice roller accept negative modifiers
where do we decide which printer gets the label
ok go ahead
translate this paragraph into Dutch
the heat map legend overlaps the axis on small screens
implement a trie with prefix deletion
When did Joanna adopt her second cat?
who owns the parking sensor dashboard
convert these tabs into a dropdown
is it safe to freeze cooked rice
IndexError: list index out of range in crossword.py line 88
summarise what changed in the last few commits
sort the glossary alphabetically
how do I draw a dashed line in the canvas
the podcast feed shows episodes twice
what are good names for a sailing boat
remove the unused imports from the tuner
explain how a heat pump works
let people upload a custom avatar
hmm that did not work, try again
how many players can join a tournament bracket
split this long function into smaller ones
what does the yellow badge on the toolbar mean
speed up the sudoku solver
draft a polite reminder to the landlord
""".splitlines()
