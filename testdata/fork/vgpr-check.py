"""Stands for a project's own checking script. spillstat reads only its set."""

ignored = {
    "_Z10recurrenceILi320EEvPfi",  # the state does not fit
    "_Z10recurrenceILi256EEvPfi",
}
