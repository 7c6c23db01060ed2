/* The stored shape of a trace: its tables, their columns and what each column may hold. */
#pragma once
#include "toolprof/trace.h"

enum column_type {
    COLUMN_U32,             /* Below `limit`, if that is set. */
    COLUMN_I32,             /* At least TRACE_UNKNOWN, which is also the default. */
    COLUMN_I64,             /* Likewise. */
    COLUMN_TIME,            /* From the start of the trace. */
    COLUMN_STRING,          /* A StringId other than 0. */
    COLUMN_OPTIONAL_STRING, /* Any StringId. */
    COLUMN_ROW,             /* A row of `target`. */
    COLUMN_EARLIER_ROW,     /* An earlier row of the same table, or TRACE_NO_ROW. */
    COLUMN_RANGE_FIRST,     /* Of a trace_range in `target`; its count is a COLUMN_U32. */
};

struct column {
    const char *name;
    gsize offset;
    enum column_type type;
    const char *target;
    guint32 limit;
};

struct table {
    const char *name;
    gsize offset; /* Of its GArray pointer in Trace. */
    guint row_size;
    const struct column *columns; /* The last has no name. */
};

extern const struct table schema_tables[]; /* The last has no name. */

/* These return NULL for a name that this version does not know. */
const struct table *schema_table(const char *name);
const struct column *schema_column(const struct table *table, const char *name);

static inline GArray *schema_rows(const Trace *trace, const struct table *table)
{
    return G_STRUCT_MEMBER(GArray *, trace, table->offset);
}

static inline void *schema_cell(GArray *rows, const struct table *table,
                                const struct column *column, guint32 row)
{
    return rows->data + (gsize)row * table->row_size + column->offset;
}

static inline gint64 schema_get(const struct column *column, const void *cell)
{
    if (column->type == COLUMN_I64 || column->type == COLUMN_TIME)
        return *(const gint64 *)cell;
    if (column->type == COLUMN_I32 || column->type == COLUMN_EARLIER_ROW)
        return *(const gint32 *)cell;
    return *(const guint32 *)cell;
}

static inline void schema_set(const struct column *column, void *cell, gint64 value)
{
    if (column->type == COLUMN_I64 || column->type == COLUMN_TIME)
        *(gint64 *)cell = value;
    else
        *(guint32 *)cell = (guint32)value;
}

/* What a column holds when a file does not have it. */
gint64 schema_default(const struct column *column);

/* Whether every reference leads somewhere and every value is in range. */
gboolean schema_check(const Trace *trace, GError **error);

/* Brings times and amounts into range, so that what a damaged log gave can be saved and loaded. */
void schema_limit_values(Trace *trace);

/* Adds to every time and takes as much from the epoch, so that wall-clock times stay. */
void schema_shift_times(Trace *trace, gint64 by_ns);
