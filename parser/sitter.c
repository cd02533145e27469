// Parses and flattens in one call, since crossing from Go for each node costs
// as much as the parse.

#include "sitter.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The part of tree-sitter's public API that is used here. The Go binding links
// it in, but its headers are on no include path.
typedef struct TSLanguage TSLanguage;
typedef struct TSParser TSParser;
typedef struct TSTree TSTree;
typedef struct { uint32_t context[4]; const void *id; const TSTree *tree; } TSNode;
typedef struct { const void *tree; const void *id; uint32_t context[3]; } TSTreeCursor;
typedef struct { void *payload; void (*log)(void *, int, const char *); } TSLogger;

const TSLanguage *tree_sitter_python(void);
uint32_t ts_language_symbol_count(const TSLanguage *);
const char *ts_language_symbol_name(const TSLanguage *, uint16_t);
void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));
TSParser *ts_parser_new(void);
void ts_parser_delete(TSParser *);
bool ts_parser_set_language(TSParser *, const TSLanguage *);
void ts_parser_set_cancellation_flag(TSParser *, const size_t *);
void ts_parser_set_logger(TSParser *, TSLogger);
TSTree *ts_parser_parse_string(TSParser *, const TSTree *, const char *, uint32_t);
TSNode ts_tree_root_node(const TSTree *);
bool ts_node_has_error(TSNode);
bool ts_node_is_named(TSNode);
uint16_t ts_node_symbol(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
uint32_t ts_node_named_child_count(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);

// Each thread allocates from its own arena, which is emptied after each piece
// of text, so no tree is ever freed node by node. An allocation is a word that
// holds its size, then its bytes.

enum { BLOCK_SIZE = 1 << 20, WORD = 8 };

typedef struct block { struct block *previous; uint64_t bytes[]; } block;

static _Thread_local struct {
  block *blocks;
  char *next;
  size_t left;
  size_t spent, budget;
  size_t cancelled; // tree-sitter polls this
} arena;

static void arena_grow(size_t size) {
  if (size < BLOCK_SIZE) size = BLOCK_SIZE;
  block *b = malloc(sizeof(block) + size);
  if (!b) {
    fputs("out of memory while parsing\n", stderr);
    abort();
  }
  b->previous = arena.blocks;
  arena.blocks = b;
  arena.next = (char *)b->bytes;
  arena.left = size;
}

static void *arena_malloc(size_t size) {
  size_t whole = WORD + (size + WORD - 1) / WORD * WORD;
  if (whole > arena.left) arena_grow(whole);
  if ((arena.spent += whole) > arena.budget) arena.cancelled = 1;
  uint64_t *words = (uint64_t *)arena.next;
  arena.next += whole;
  arena.left -= whole;
  words[0] = whole - WORD;
  return words + 1;
}

static void arena_free(void *pointer) {
  if (!pointer) return;
  size_t size = ((uint64_t *)pointer)[-1];
  if ((char *)pointer + size == arena.next) {
    arena.next -= size + WORD;
    arena.left += size + WORD;
  }
}

static void *arena_calloc(size_t count, size_t size) {
  return memset(arena_malloc(count * size), 0, count * size);
}

static void *arena_realloc(void *pointer, size_t size) {
  if (!pointer) return arena_malloc(size);
  size_t old = ((uint64_t *)pointer)[-1];
  return size <= old ? pointer : memcpy(arena_malloc(size), pointer, old);
}

// arena_reset keeps the first block for the thread's next parse.
static void arena_reset(size_t budget) {
  if (!arena.blocks) arena_grow(BLOCK_SIZE);
  while (arena.blocks->previous) {
    block *b = arena.blocks;
    arena.blocks = b->previous;
    free(b);
  }
  arena.next = (char *)arena.blocks->bytes;
  arena.left = BLOCK_SIZE;
  arena.spent = arena.cancelled = 0;
  arena.budget = budget;
}

void flat_init(void) { ts_set_allocator(arena_malloc, arena_calloc, arena_realloc, arena_free); }
uint32_t flat_symbol_count(void) { return ts_language_symbol_count(tree_sitter_python()); }
const char *flat_symbol_name(uint16_t symbol) { return ts_language_symbol_name(tree_sitter_python(), symbol); }

// Tree-sitter cannot be told to stop at an error, and its recovery can take
// quadratic time. So a parse that allocates more than valid text usually does is
// cancelled, and repeated under a logger that stops it at the first error. The
// logger is slow, but a long piece starts with it, as its budget would be huge.
enum { BUDGET_BASE = 1 << 16, BUDGET_PER_BYTE = 1024, LONG_PIECE = 1 << 15 };

static void watch(void *payload, int type, const char *message) {
  (void)type;
  uint32_t *furthest = payload;
  if (arena.cancelled) return;
  if (strncmp(message, "resume ", 7) == 0) arena.cancelled = 1;
  if (strncmp(message, "process ", 8) != 0) return;
  uint32_t column = strtoul(strrchr(message, ':') + 1, NULL, 10);
  if (column > *furthest) *furthest = column;
}

// parse returns NULL unless the text is one valid statement. The tree lives until the next reset.
static TSTree *parse(const char *text, uint32_t length, uint32_t *furthest) {
  arena_reset(furthest ? SIZE_MAX : BUDGET_BASE + (size_t)length * BUDGET_PER_BYTE);
  TSParser *parser = ts_parser_new();
  ts_parser_set_language(parser, tree_sitter_python());
  ts_parser_set_cancellation_flag(parser, &arena.cancelled);
  if (furthest) ts_parser_set_logger(parser, (TSLogger){furthest, watch});
  TSTree *tree = ts_parser_parse_string(parser, NULL, text, length);
  ts_parser_delete(parser);
  if (!tree) return NULL;
  TSNode root = ts_tree_root_node(tree);
  return !ts_node_has_error(root) && ts_node_named_child_count(root) == 1 ? tree : NULL;
}

// flatten lists the named nodes of the tree's statement, and fails if they do
// not fit. While a node is open, its next field holds the index of its parent.
static bool flatten(TSTree *tree, flat_node *nodes, uint32_t capacity) {
  TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree));
  ts_tree_cursor_goto_first_child(&cursor);
  int32_t parent = -1, count = 0;
  for (;;) {
    TSNode node = ts_tree_cursor_current_node(&cursor);
    if (ts_node_is_named(node)) {
      if ((uint32_t)count == capacity) return false;
      int32_t index = count++, last = ts_node_end_byte(node) - 1, first = ts_node_start_byte(node);
      nodes[index] = (flat_node){first < last ? first : last, last, count, ts_node_symbol(node)};
      if (ts_node_named_child_count(node) > 0 && ts_tree_cursor_goto_first_child(&cursor)) {
        nodes[index].next = parent;
        parent = index;
        continue;
      }
    }
    while (parent >= 0 && !ts_tree_cursor_goto_next_sibling(&cursor)) {
      ts_tree_cursor_goto_parent(&cursor);
      flat_node *closed = &nodes[parent];
      parent = closed->next;
      closed->next = count;
    }
    if (parent < 0) return true;
  }
}

flat_result flat_parse(const char *text, uint32_t length, flat_node *nodes, uint32_t capacity) {
  flat_result result = {FLAT_SYNTAX, 0};
  TSTree *tree = length < LONG_PIECE ? parse(text, length, NULL) : NULL;
  if (!tree) tree = parse(text, length, &result.offset);
  if (tree) result.status = flatten(tree, nodes, capacity) ? FLAT_OK : FLAT_FULL;
  arena_reset(0);
  return result;
}
