"""Why a bound is an estimate, or unknown."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple


class Reason(StrEnum):
    """The values are tokens in the vocabulary of trained models, so they never change. The messages may."""

    UNBOUNDED_LOOP = "noruleboundstheloop"
    UNBOUNDED_RECURSION = "noruleboundstherecursionof"
    LONG_CYCLE = "ispartofarecursionthroughmanyfunctions"
    SHARED_WORK = "callsofmaysharework"
    UNKNOWN_CALL = "isgivenacollection,anditscostisnotknown"
    UNKNOWN_CALLBACK = "mayrunthefunctionthatitisgiven"
    UNKNOWN_KIND = "thetypeofisnotknown,soitistakentobealist"
    COSTLIER_OVERRIDE = "maycostmorethantheotherimplementations"
    FOLDED = "theinnerworkofisnamedapart,andnotmultiplied"
    SHARED_GUESSES = "theloopsofthatnoruleboundsaretakentoshareonepass"
    PARTS_ADD_UP = "whattheitemsofholdistakentobegonethroughonceinall"
    UNREAD_OVERRIDES = "hastoomanyimplementationstoread"
    KEYED_OBJECT = "keyedobject"
    UNKNOWN_SHAPE = "unknownshape"
    FILLED_ONCE = "filledonce"
    CONSUMED = "consumed"
    DISJOINT_SEARCHES = "disjointsearches"
    RETRIED = "retried"
    UNBOUNDED_CALLEE = "unboundedcallee"
    REGROWN = "regrown"
    SELF_FEEDING_ROWS = "selffeedingrows"
    LOOSE_LENGTHS = "looselengths"
    DISTINCT_KEYS = "distinctkeys"
    INNER_SPACE = "innerspace"
    DISJOINT_PIECES = "disjointpieces"
    RESUMED = "resumed"
    KIND_BY_USE = "kindbyuse"
    OWN_ITERATOR = "owniterator"
    OWN_CLASS = "ownclass"
    BLANK_RESULT = "blankresult"
    EARLY_FIND = "earlyfind"
    BALANCED = "balanced"
    TAKES_TURNS = "takesturns"
    MERGED_RUNS = "mergedruns"
    MERGED_RESULT = "mergedresult"
    ALL_CHOICES = "allchoices"
    JUMPS_FORWARD = "jumpsforward"
    HANDED_BACK = "handedback"
    SHARED_PART = "sharedpart"
    SHARED_NODES = "sharednodes"
    MAY_STAY_SMALL = "maystaysmall"
    MAY_NOT_REPEAT = "maynotrepeat"
    MULTIPLIED_CEILINGS = "multipliedceilings"
    CAUGHT = "workonthewaytoanexceptionthatmaybecaughtisnotcounted"
    UNREADABLE = "couldnotberead"
    DOUBLING = "growsbyitsownlength,whichmaydoubleiteachtime"
    FRONTIER = "istakentoholdeachplacethatitleadstoatmostonce"
    PUT_BACK = "istakentogetbackonlywhatwastakenfromit"
    MATCH_EXTENSION = "eachmatchistakentostartfromthefurthestpointthatanearlieronereached"
    LINEAR_SIEVE = "eachmultipleistakentobestruckoutonce"
    SKIP_LINKS = "eachlinkthatisfollowedistakentoskipentriesforgood"
    DISJOINT_CHAINS = "thechainsinthetableoflinksaretakennottooverlap"
    REWIRED_ONCE = "thelinkschangeasnestedloopsfollowthem,soeachnodeistakentobepassedonce"
    REWIRED = "thelinkschangewhilenestedloopsfollowthem"
    SUCCESSOR_WALK = "asecondwalkdownthestructureistakentorunonlywherethesearchends"
    SAMPLE = "isfixed,butistakentobeasampleoftheinput"
    SCALAR_FIRST_LINE = "thefirstlineistakentobeafewscalars"
    LINES_ARE_CASES = "eachlineoftheinputistakentobeatestcase"
    POOLED_CASES = "thesizesofthecasesorlinesthatarereadaretakentoadduptoonesize"
    INPUT_LIMIT = "alooprunsuptoaconstant,whichmaystandforthelimitoftheinput"
    ENDLESS_LOOP = "alooprunsuntilsomethingoutsideitstopsit"
    TOO_MANY_GUESSES = "toomuchofitisguessed:"
    OVER_BUDGET = "ittakesmorethanthelimitof30,000stepstoanalyse"


_MESSAGES = {
    Reason.UNBOUNDED_LOOP: "no rule bounds the loop `{}`",
    Reason.UNBOUNDED_RECURSION: "no rule bounds the recursion of `{}`",
    Reason.LONG_CYCLE: "`{}` is part of a recursion through many functions",
    Reason.SHARED_WORK: "calls of `{}` may share work",
    Reason.UNKNOWN_CALL: "`{}` is given a collection or text, and its cost is not known",
    Reason.UNKNOWN_CALLBACK: "`{}` may run the function that it is given",
    Reason.UNKNOWN_KIND: "the type of `{}` is not known, so it is taken to be a list",
    Reason.COSTLIER_OVERRIDE: "`{}` may cost more than the other implementations",
    Reason.FOLDED: "the inner work of `{}` is named apart, and not multiplied",
    Reason.SHARED_GUESSES: "the loops of `{}` that no rule bounds are taken to share one pass",
    Reason.PARTS_ADD_UP: "what the items of `{}` hold is taken to be gone through once in all",
    Reason.UNREAD_OVERRIDES: "`{}` has too many implementations to read",
    Reason.KEYED_OBJECT: "`{}` is no list, and is taken to look a key up in constant time",
    Reason.UNKNOWN_SHAPE: "the dimensions of the arrays in `{}` are not known",
    Reason.FILLED_ONCE: "`{}` is taken to be filled only once",
    Reason.CONSUMED: "`{}` moves a position on, and is taken to read each item once in all its calls",
    Reason.DISJOINT_SEARCHES: "each search is taken to reach only what is not yet in `{}`",
    Reason.RETRIED: "a call that is interrupted or woken early is taken to be repeated only a few times",
    Reason.UNBOUNDED_CALLEE: "the cost of `{}` is not known, and is named apart",
    Reason.REGROWN: "`{}` is taken to grow by a factor, so that moving it is rare",
    Reason.SELF_FEEDING_ROWS: "rows are filled from other rows of their table, which may multiply them each time",
    Reason.LOOSE_LENGTHS: "the collections that it builds are taken to be no larger than its inputs",
    Reason.DISTINCT_KEYS: "no row of `{}` is taken to be gone through twice",
    Reason.INNER_SPACE: "what its callees build is taken to be no larger than its inputs",
    Reason.DISJOINT_PIECES: "the pieces that are cut from `{}` are taken not to overlap",
    Reason.RESUMED: "each iterator in `{}` is taken to be gone through once in all",
    Reason.KIND_BY_USE: "the type of `{}` is not known, but its other uses point to a set or map",
    Reason.OWN_ITERATOR: "the iterator of `{}` is taken to give each item in constant time",
    Reason.OWN_CLASS: "`{}` is costed without the methods of the instance that it is given",
    Reason.BLANK_RESULT: "`{}` cannot tell a result from one that is not yet computed, so calls may be repeated",
    Reason.EARLY_FIND: "a test of the data is taken to keep the search to one path of the tree",
    Reason.BALANCED: "the comparison in `{}` is taken to put the smaller tree under the larger",
    Reason.TAKES_TURNS: "an item is taken to come back into `{}` once for each unit of its count",
    Reason.MERGED_RUNS: "the runs in `{}` are taken to be merged without gaining items",
    Reason.MERGED_RESULT: "the result of `{}` is taken to hold each item of its parts once",
    Reason.ALL_CHOICES: "`{}` undoes its choices, and is taken to try every order of them",
    Reason.JUMPS_FORWARD: "the start of the window is taken to jump only forward",
    Reason.HANDED_BACK: "what one loop takes from `{}` another gives back, and no rule bounds how often",
    Reason.MAY_STAY_SMALL: "this is an upper bound: `{}` is taken at its largest in every pass",
    Reason.MAY_NOT_REPEAT: "this is an upper bound: the data may keep an inner loop from running in full in every pass",
    Reason.MULTIPLIED_CEILINGS: "this is an upper bound: it multiplies lengths that may not all be reached at once",
    Reason.SHARED_PART: "two calls get the same child, which is still taken to be visited once",
    Reason.SHARED_NODES: "two entries may lead to the same key, which is then walked once for each path to it",
    Reason.CAUGHT: "work on the way to an exception that may be caught is not counted",
    Reason.UNREADABLE: "`{}` could not be read",
    Reason.DOUBLING: "`{}` grows by its own length, which may double it each time",
    Reason.FRONTIER: "`{}` is taken to hold each place that it leads to at most once",
    Reason.PUT_BACK: "`{}` is taken to get back only what was taken from it",
    Reason.MATCH_EXTENSION: "each match is taken to start from the furthest point that an earlier one reached",
    Reason.LINEAR_SIEVE: "each multiple is taken to be struck out once",
    Reason.SKIP_LINKS: "each link that is followed is taken to skip entries for good",
    Reason.DISJOINT_CHAINS: "the chains in the table of links are taken not to overlap",
    Reason.REWIRED_ONCE: "the links change as nested loops follow them, so each node is taken to be passed once",
    Reason.REWIRED: "the links change while nested loops follow them",
    Reason.SUCCESSOR_WALK: "a second walk down the structure is taken to run only where the search ends",
    Reason.SAMPLE: "`{}` is fixed, but is taken to be a sample of the input",
    Reason.SCALAR_FIRST_LINE: "the first line is taken to be a few scalars",
    Reason.LINES_ARE_CASES: "each line of the input is taken to be a test case",
    Reason.POOLED_CASES: "the sizes of the cases or lines that are read are taken to add up to one size",
    Reason.INPUT_LIMIT: "a loop runs up to a constant, which may stand for the limit of the input",
    Reason.ENDLESS_LOOP: "a loop runs until something outside it stops it",
    Reason.TOO_MANY_GUESSES: "too much of it is guessed: {}",
    Reason.OVER_BUDGET: "it takes more than the limit of {} steps to analyse",
}


class Doubt(NamedTuple):
    reason: Reason
    subject: str = ""
    """What `{}` in the message stands for."""
    cause: Doubt | None = None
    """The doubt that led to this one, which stands in place of a subject."""

    @property
    def message(self) -> str:
        return _MESSAGES[self.reason].format(self.cause.message if self.cause else self.subject)

    @property
    def token(self) -> str:
        return self.reason + (self.cause.token if self.cause else "")
