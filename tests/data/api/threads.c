/* Several threads, each with a context of its own, work on the same finished values. */
#include <tvcheck/algebra.h>

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 4, ROUNDS = 100 };

typedef struct {
    const tv_layout *a;
    const char *inverse;
    int right;
} job;

static void *work(void *argument)
{
    job *j = argument;
    tv_ctx *cx = tv_ctx_new();
    for (int round = 0; round < ROUNDS; round++, tv_ctx_reset(cx)) {
        bool right = !strcmp(tv_layout_text(cx, tv_right_inverse(cx, j->a)), j->inverse) &&
                     tv_is_bijective(cx, j->a).verdict == TV_HOLDS &&
                     tv_zipped_divide(cx, j->a, tv_parse_tuple(cx, "(2,4)"));
        tv_parse_layout(cx, "composition((3,2):(1,10),4:2)");
        j->right += right && tv_ctx_status(cx) == TV_UNSOUND;
    }
    tv_ctx_free(cx);
    return NULL;
}

int main(void)
{
    tv_ctx *cx = tv_ctx_new();
    const tv_layout *a = tv_parse_layout(cx, "(1180591620717411303424,8):(8,1)");
    job jobs[THREADS];
    pthread_t threads[THREADS];
    int right = 0;
    for (int i = 0; i < THREADS; i++) {
        jobs[i] = (job){a, tv_layout_text(cx, tv_right_inverse(cx, a)), 0};
        if (pthread_create(&threads[i], NULL, work, &jobs[i]))
            return 2;
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        right += jobs[i].right;
    }
    printf("%d of %d right\n", right, THREADS * ROUNDS);
    tv_ctx_free(cx);
    return 0;
}
