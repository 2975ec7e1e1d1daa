"""The names that play each role, from the `[roles]` section of the library's tables.

An operation says what a call costs, and is known only where the interpreter knows the receiver. A role says what a
call does, by its name alone. It holds in every language, since users' own classes borrow names such as `push` and
`size` from any library. `name()` is a call without arguments on a receiver of unknown kind.
"""

from bigolens.library import names_by_role

_NAMES = names_by_role()

# Putting and taking
PUT_BACK = _NAMES["put_back"]
PUT_FRONT = _NAMES["put_front"]
PUT_AT = _NAMES["put_at"]  # given a position and an item
TAKE_BACK = _NAMES["take_back"]
TAKE_FRONT = _NAMES["take_front"]
TAKE_EITHER_END = _NAMES["take_either_end"]  # a stack's back, but a queue's front
REMOVE = _NAMES["remove"]  # given a key or a position
SPLICE = _NAMES["splice"]
EXTEND = _NAMES["extend"]
ADD_ALL = _NAMES["add_all"]
SET_LENGTH = _NAMES["set_length"]
TRUNCATE = _NAMES["truncate"]
HEAP_PUSH = _NAMES["heap_push"]
HEAP_POP = _NAMES["heap_pop"]
HEAP_STEP = _NAMES["heap_step"]  # restores the order of a heap that is kept in an array
HEAP_TOP_TO_END = _NAMES["heap_top_to_end"]
HEAP_SORT = _NAMES["heap_sort"]

# Reading and storing
LENGTH = _NAMES["length"]
LENGTH_FIELD = _NAMES["length_field"]
SIZE_FIELD = _NAMES["size_field"]  # a length only on a SIZED_BY_FIELD
IS_EMPTY = _NAMES["is_empty"]
PEEK = _NAMES["peek"]
PEEK_FRONT = _NAMES["peek_front"]
ELEMENT = _NAMES["element"]
ELEMENT_OR_NEW = _NAMES["element_or_new"]  # stores a default where the key is missing
COMPUTE_IF_ABSENT = _NAMES["compute_if_absent"]
CHARACTER_CODE = _NAMES["character_code"]
STORE = _NAMES["store"]
REPLACE = _NAMES["replace"]  # a store that gives the item that it replaces
ADD_TO_ENTRY = _NAMES["add_to_entry"]
SET_BIT = _NAMES["set_bit"]
MEMBER = _NAMES["member"]
FIND = _NAMES["find"]  # gives END where the key is missing
BEGIN = _NAMES["begin"]
END = _NAMES["end"]
NEXT = _NAMES["next"]
PREVIOUS = _NAMES["previous"]
SLICE = _NAMES["slice"]
FIRST_FIELD = _NAMES["first_field"]
SECOND_FIELD = _NAMES["second_field"]
ENTRY_KEY = _NAMES["entry_key"]
ENTRY_VALUE = _NAMES["entry_value"]
SAME = _NAMES["same"]  # gives its operand, converted or viewed
MOVE = _NAMES["move"]

# Comparing and exchanging
EQUALS = _NAMES["equals"]
COMPARE = _NAMES["compare"]  # gives a sign
COMPARATOR = _NAMES["comparator"]  # a method that is handed both sides
SWAP = _NAMES["swap"]
SWAP_POINTED = _NAMES["swap_pointed"]
ROTATE = _NAMES["rotate"]
BLOCK_MOVE = _NAMES["block_move"]
COPY = _NAMES["copy"]

# Numbers
MIN = _NAMES["min"]
MAX = _NAMES["max"]
ABS = _NAMES["abs"]
SUM = _NAMES["sum"]
ADD = _NAMES["add"]
MIDPOINT = _NAMES["midpoint"]
MODULO = _NAMES["modulo"]
DIVMOD = _NAMES["divmod"]
POWER = _NAMES["power"]
MODULAR_POWER = _NAMES["modular_power"]
HASH = _NAMES["hash"]

# Loops and views
RANGE = _NAMES["range"]
REVERSED = _NAMES["reversed"]
ENUMERATE = _NAMES["enumerate"]
ZIP = _NAMES["zip"]
NEIGHBOURS = _NAMES["neighbours"]
ENTRIES = _NAMES["entries"]
KEYS = _NAMES["keys"]
MAP_FUNCTION = _NAMES["map_function"]  # given the function first
TO_NUMBER = _NAMES["to_number"]
FOR_EACH = _NAMES["for_each"]
MAP = _NAMES["map"]
FILTER = _NAMES["filter"]
PARTITION = _NAMES["partition"]
FIND_FIRST = _NAMES["find_first"]
FOLD = _NAMES["fold"]
QUANTIFIER = _NAMES["quantifier"]
NONE_MATCH = _NAMES["none_match"]
ALL = _NAMES["all"]
ANY_OR_ALL = _NAMES["any_or_all"]
RUNNING_TOTALS = _NAMES["running_totals"]
ACCUMULATE = _NAMES["accumulate"]  # only the last total, where it is given a range of iterators

# Whole collections
SORT = _NAMES["sort"]
SORTED_COPY = _NAMES["sorted_copy"]
MERGE = _NAMES["merge"]
MERGE_IN_PLACE = _NAMES["merge_in_place"]
EXTREME_ITEM = _NAMES["extreme_item"]  # given one collection
EXTREME_PLACE = _NAMES["extreme_place"]
COUNTER = _NAMES["counter"]
COUNT_BY_VALUE = _NAMES["count_by_value"]
NEW_SET = _NAMES["new_set"]
NEW_COLLECTION = _NAMES["new_collection"]
REPEAT = _NAMES["repeat"]  # makes a run of one item
CONCAT = _NAMES["concat"]
FLATTEN = _NAMES["flatten"]
UPDATE_SET = _NAMES["update_set"]
SPLIT = _NAMES["split"]
TO_TEXT = _NAMES["to_text"]
PRINT = _NAMES["print"]
REPORT = _NAMES["report"]  # goes with printing a result

# Types and objects
SET_TYPES = _NAMES["set_types"]
TREE_TYPES = _NAMES["tree_types"]
TEXT_TYPES = _NAMES["text_types"]
ARRAY_TYPE = _NAMES["array_type"]  # users add methods to it
COLLECTION_TYPES = _NAMES["collection_types"]
SIZED_BY_FIELD = _NAMES["sized_by_field"]
TASK_TYPES = _NAMES["task_types"]  # a thread runs their methods
NAMESPACES = _NAMES["namespaces"]
MATH_NAMESPACE = _NAMES["math_namespace"]
EXPORTS = _NAMES["exports"]
OUTPUT_STREAM = _NAMES["output_stream"]
NULLS = _NAMES["nulls"]
CALL_WITH_RECEIVER = _NAMES["call_with_receiver"]

# Names that users give to their own code too
COMMON_METHODS = _NAMES["common_methods"]  # too usual to tell which class is meant
OFTEN_REDEFINED = _NAMES["often_redefined"]  # count only where the interpreter saw the library's

# Telling avoidable cost
APPEND_TO_SEQUENCE = _NAMES["append_to_sequence"]  # no set or map has it
FRONT_OF_ARRAY = _NAMES["front_of_array"]  # no queue has it
EVERY = _NAMES["every"]
ITEM_AT = _NAMES["item_at"]
VALUE_FOR = _NAMES["value_for"]
CHARACTER_AT = _NAMES["character_at"]
COPY_RANGE = _NAMES["copy_range"]
FIRST_ITERATOR = _NAMES["first_iterator"]
SPLIT_ONCE = _NAMES["split_once"]
CAPACITY = _NAMES["capacity"]  # a keyword argument
UNREPEATABLE = _NAMES["unrepeatable"]  # may give another value each time
CLOCK_OR_RANDOM = _NAMES["clock_or_random"]
VIEW_TYPES = _NAMES["view_types"]  # slicing one copies nothing
BUFFER_TYPES = _NAMES["buffer_types"]
ANY_COLLECTION_TYPES = _NAMES["any_collection_types"]  # may be a set

# Unions
ANY = frozenset().union(*_NAMES.values())
PUT = PUT_BACK | PUT_FRONT
PUT_MANY = EXTEND | ADD_ALL
EXTREME = MIN | MAX
PURE = EXTREME | ABS | BEGIN | END | FIND  # two calls with the same operands give the same value
EACH = FOR_EACH | MAP | FILTER | FIND_FIRST | FOLD | QUANTIFIER | NONE_MATCH  # calls back for each item
