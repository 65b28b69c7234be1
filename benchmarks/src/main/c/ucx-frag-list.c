/*
 * Times the fragment list of the installed libucs. Reads an order of the 65536 sequence numbers
 * from standard input, and prints the median nanoseconds for one.
 *
 * The list's header is not installed, so its memory layout is restated here. UCX's callers inline
 * the cases that need no search, and so does this one. Every handle is checked as it comes out.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { NUMBERS = 65536, PACKETS = 1024, LAPS = 101 };
enum { IN_ORDER = 0, IN_ORDER_WITH_SUCCESSORS = 1 };

struct packet {
    struct packet *next;
    char run_of_libucs[24];
    uint64_t handle;
};

/* A queue is empty when its end points at its own start. */
struct queue {
    struct packet *first;
    struct packet **end;
};

struct list {
    struct queue runs, ready;
    uint16_t delivered;
    unsigned held;
    char rest_of_libucs[64];
};

int ucs_frag_list_init(uint16_t delivered, struct list *, int max_holes, void *statistics);
int ucs_frag_list_insert_slow(struct list *, struct packet *, uint16_t number);
struct packet *ucs_frag_list_pull_slow(struct list *);

static struct list list;
static uint64_t released, wrong;

static void release(const struct packet *packet) { wrong |= packet->handle ^ released++; }

static void drain(void) {
    for (struct packet *packet;; release(packet)) {
        if (list.ready.end != &list.ready.first) {
            packet = list.ready.first;
            list.ready.first = packet->next;
            list.held--;
            if (list.ready.end == &packet->next) list.ready.end = &list.ready.first;
        } else if (list.runs.end == &list.runs.first || !(packet = ucs_frag_list_pull_slow(&list))) {
            return;
        }
    }
}

static void receive(struct packet *packet, uint16_t number) {
    if (list.held == 0 && number == (uint16_t)(list.delivered + 1)) {
        list.delivered++;
        release(packet);
        return;
    }
    int result = ucs_frag_list_insert_slow(&list, packet, number);
    if (result == IN_ORDER || result == IN_ORDER_WITH_SUCCESSORS) release(packet);
    if (result == IN_ORDER_WITH_SUCCESSORS) drain();
}

static double now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void) {
    static unsigned order[NUMBERS];
    static struct packet packets[PACKETS];
    double laps[LAPS];
    for (int i = 0; i < NUMBERS; i++) {
        if (scanf("%u", &order[i]) != 1) return 2;
    }
    if (ucs_frag_list_init(UINT16_MAX, &list, -1, NULL) != 0) return 2;
    for (uint64_t lap = 0; lap < LAPS; lap++) {
        double start = now_ns();
        for (int i = 0; i < NUMBERS; i++) {
            struct packet *packet = &packets[order[i] % PACKETS];
            packet->handle = lap * NUMBERS + order[i];
            receive(packet, order[i]);
        }
        laps[lap] = (now_ns() - start) / NUMBERS;
    }
    if (wrong != 0 || released != (uint64_t)LAPS * NUMBERS) {
        fprintf(stderr, "the list released the wrong handles\n");
        return 1;
    }
    qsort(laps, LAPS, sizeof *laps, ascending);
    printf("%.2f\n", laps[LAPS / 2]);
    return 0;
}
