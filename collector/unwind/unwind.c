/* Workers unwind one program at a time. The calling thread alone touches the trace, and takes their
 * results in the order of the logs, so the same logs always give the same trace. */
#include "unwind.h"

#include "tables.h"
#include "toolprof/file.h"

#include <sys/resource.h>

struct job {
    const char *path;
    gint64 start_ns, end_ns; /* The part of the log that is this program's. */
    guint32 row;
    gint64 earlier_cpu_ns; /* Of the programs that the process ran before. */
    struct program_samples samples;
    gboolean is_done;
};

struct work {
    Code *code;
    GArray *jobs; /* struct job */
    gint next_job;
    GMutex lock;
    GCond job_done;
};

static GArray *list_jobs(const History *history)
{
    GArray *jobs = g_array_new(FALSE, FALSE, sizeof(struct job));
    for (guint i = 0; i < history->images->len; i++) {
        const struct image *image = history_image(history, i);
        if (!image->is_sampled || (image->is_launcher && image->ending == IMAGE_EXEC) ||
            (image->is_fork && !(history_row(history, image->row)->flags & PROCESS_FORKED)))
            continue; /* These two have no row of their own. */
        gboolean is_last = i + 1 == history->images->len || image[1].log != image->log;
        struct job job = {
            .path = history->logs->pdata[image->log],
            .start_ns = image->start_ns,
            .end_ns = is_last ? G_MAXINT64 : image[1].start_ns,
            .row = image->row,
        };
        if (i > 0 && image[-1].next == image && image[-1].row != image->row)
            job.earlier_cpu_ns = image[-1].at_end.user_ns + image[-1].at_end.sys_ns;
        g_array_append_val(jobs, job);
    }
    return jobs;
}

static struct program_samples run_job(const struct job *job, Code *code, Unwinder *unwinder,
                                      Records *records)
{
    g_autoptr(GBytes) bytes = file_read(job->path, NULL);
    records_read(records, bytes ? g_bytes_get_data(bytes, NULL) : NULL,
                 bytes ? g_bytes_get_size(bytes) : 0);
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (guint i = 0; i < records->list->len; i++) {
        const struct log_record *record = g_array_index(records->list, struct record, i).header;
        if (record->time_ns >= job->start_ns && record->time_ns < job->end_ns)
            g_ptr_array_add(own, (gpointer)record);
    }
    struct program_samples samples = replay_program(code, unwinder, own);
    samples.start_up_ns = MAX(samples.start_up_ns - job->earlier_cpu_ns, 0);
    return samples;
}

static gpointer run_worker(gpointer data)
{
    struct work *work = data;
    g_autoptr(Unwinder) unwinder = unwinder_new(work->code);
    g_autoptr(Records) records = records_new();
    for (guint i; (i = g_atomic_int_add(&work->next_job, 1)) < work->jobs->len;) {
        struct job *job = &g_array_index(work->jobs, struct job, i);
        job->samples = run_job(job, work->code, unwinder, records);
        g_mutex_lock(&work->lock);
        job->is_done = TRUE;
        g_cond_signal(&work->job_done);
        g_mutex_unlock(&work->lock);
    }
    return NULL;
}

static void take_results(struct work *work, Trace *trace, CollectProgress *progress)
{
    SampleTables *tables = sample_tables_new(trace, work->code);
    for (guint i = 0; i < work->jobs->len; i++) {
        struct job *job = &g_array_index(work->jobs, struct job, i);
        g_mutex_lock(&work->lock);
        while (!job->is_done)
            g_cond_wait(&work->job_done, &work->lock);
        g_mutex_unlock(&work->lock);

        sample_tables_add(tables, job->row, &job->samples);
        program_samples_clear(&job->samples);
        if (progress)
            progress("Unwinding stacks", i + 1, work->jobs->len);
    }
    sample_tables_finish(tables);
}

/* libdw keeps each module open, and a build may run thousands of programs. */
static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

void unwind_history(History *history, CollectProgress *progress)
{
    g_autoptr(GArray) jobs = list_jobs(history);
    if (!jobs->len)
        return;
    allow_many_files();
    g_autoptr(Code) code = code_new();
    struct work work = {code, jobs};
    g_mutex_init(&work.lock);
    g_cond_init(&work.job_done);

    g_autoptr(GPtrArray) workers = g_ptr_array_new();
    for (guint i = 0; i < MIN(g_get_num_processors(), jobs->len); i++) {
        GThread *worker = g_thread_try_new("unwind", run_worker, &work, NULL);
        if (worker)
            g_ptr_array_add(workers, worker);
    }
    if (!workers->len)
        run_worker(&work);
    take_results(&work, history->trace, progress);
    for (guint i = 0; i < workers->len; i++)
        g_thread_join(workers->pdata[i]);
    g_cond_clear(&work.job_done);
    g_mutex_clear(&work.lock);
}
