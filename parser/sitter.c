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
// of text, so no tree is ever freed node by node. A piece is a word that holds
// its size, then its bytes.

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
  uint64_t *piece = (uint64_t *)arena.next;
  arena.next += whole;
  arena.left -= whole;
  piece[0] = whole - WORD;
  return piece + 1;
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
// cancelled, and repeated under a logger that stops it at the first error.
enum { BUDGET_BASE = 1 << 20, BUDGET_PER_BYTE = 1024 };

typedef struct { unsigned row, column; } place;

static void watch(void *payload, int type, const char *message) {
  (void)type;
  place *furthest = payload;
  if (arena.cancelled) return;
  if (strncmp(message, "resume ", 7) == 0) arena.cancelled = 1;
  if (strncmp(message, "process ", 8) != 0) return;
  char *rest;
  place p = {.row = strtoul(strstr(message, "row:") + 4, &rest, 10)};
  p.column = strtoul(strchr(rest, ':') + 1, NULL, 10);
  if (p.row > furthest->row || (p.row == furthest->row && p.column > furthest->column)) *furthest = p;
}

// parse returns NULL unless the text is valid. The tree lives until the next reset.
static TSTree *parse(const char *text, uint32_t length, place *furthest) {
  arena_reset(furthest ? SIZE_MAX : BUDGET_BASE + (size_t)length * BUDGET_PER_BYTE);
  TSParser *parser = ts_parser_new();
  ts_parser_set_language(parser, tree_sitter_python());
  ts_parser_set_cancellation_flag(parser, &arena.cancelled);
  if (furthest) ts_parser_set_logger(parser, (TSLogger){furthest, watch});
  TSTree *tree = ts_parser_parse_string(parser, NULL, text, length);
  ts_parser_delete(parser);
  return tree && !ts_node_has_error(ts_tree_root_node(tree)) ? tree : NULL;
}

// flatten appends the named nodes below the root, and fails if they do not fit.
// While a node is open, its next field holds the index of its parent.
static bool flatten(TSTree *tree, const int32_t *token_at, flat_node *nodes, uint32_t *count, uint32_t capacity) {
  TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree));
  if (!ts_tree_cursor_goto_first_child(&cursor)) return true;
  int32_t parent = -1;
  for (;;) {
    TSNode node = ts_tree_cursor_current_node(&cursor);
    if (ts_node_is_named(node)) {
      if (*count == capacity) return false;
      uint32_t start = ts_node_start_byte(node), end = ts_node_end_byte(node);
      int32_t index = (*count)++;
      int32_t last = token_at[end > 0 ? end - 1 : 0];
      nodes[index] = (flat_node){start < end ? token_at[start] : last, last, index + 1, ts_node_symbol(node)};
      if (ts_node_named_child_count(node) > 0 && ts_tree_cursor_goto_first_child(&cursor)) {
        nodes[index].next = parent;
        parent = index;
        continue;
      }
    }
    while (!ts_tree_cursor_goto_next_sibling(&cursor)) {
      if (parent < 0) return true;
      ts_tree_cursor_goto_parent(&cursor);
      flat_node *closed = &nodes[parent];
      parent = closed->next;
      closed->next = *count;
    }
  }
}

static uint32_t offset_of(place p, const char *text, uint32_t length) {
  uint32_t offset = 0;
  for (; p.row > 0 && offset < length; offset++) p.row -= text[offset] == '\n';
  return offset + p.column;
}

flat_result flat_parse(const char *text, const int32_t *token_at, const uint32_t *cuts,
                       uint32_t cut_count, flat_node *nodes, uint32_t capacity) {
  flat_result result = {FLAT_OK, 0, 0};
  for (uint32_t i = 0, start = 0; i < cut_count && result.status == FLAT_OK; start = cuts[i++]) {
    uint32_t length = cuts[i] - start;
    place furthest = {0, 0};
    TSTree *tree = parse(text + start, length, NULL);
    if (!tree) tree = parse(text + start, length, &furthest);
    if (!tree) {
      result.status = FLAT_SYNTAX;
      result.offset = start + offset_of(furthest, text + start, length);
    } else if (!flatten(tree, token_at + start, nodes, &result.count, capacity)) {
      result.status = FLAT_FULL;
    }
  }
  arena_reset(0);
  return result;
}
