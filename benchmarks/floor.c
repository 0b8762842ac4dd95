// The least that a judge can do: no limits, no diagnosis, no transcript, and for matrices no check of the answer.
// usage: floor (pinned | unpinned) PROBLEM N CASES PROGRAM [ARG...]
#define _GNU_SOURCE
#include <sched.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static uint64_t seed;

// A hash stands in for the instance, so that making one costs nothing.
static uint64_t cell(uint64_t i, uint64_t j) {
    uint64_t x = seed + (i << 20 | j) * 0x9E3779B97F4A7C15u;
    x = (x ^ x >> 31) * 0xD6E8FEB86659FD93u;
    return (x ^ x >> 32) >> 8;
}

static int less(long a, long b) { return a < b ? cell(a, b) & 1 : !(cell(b, a) & 1); }

static int play(char problem, int n, char **program) {
    static char line[1 << 17];
    int in[2], out[2], status, right = 0;
    pid_t child;
    posix_spawn_file_actions_t actions;
    if (pipe(in) || pipe(out)) return 0;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, in[0], 0);
    posix_spawn_file_actions_adddup2(&actions, out[1], 1);
    if (posix_spawn(&child, program[0], &actions, 0, program, environ)) return 0;
    posix_spawn_file_actions_destroy(&actions);
    close(in[0]), close(out[1]);
    FILE *heard = fdopen(out[0], "r");
    dprintf(in[1], "%d 1000000\n", n);
    while (fgets(line, sizeof line, heard)) {
        char *rest = strchr(line, ' ');
        long a = strtol(rest, &rest, 10), b = strtol(rest, &rest, 10);
        if (line[0] == 'a') {
            for (right = 1; problem == 't' && b; a = b, b = strtol(rest, &rest, 10)) right &= less(a, b);
            break;
        }
        double hidden = problem == 'k' ? (1 + cell(a, b) % 99999) / 1e5 : 1 + cell(a, b) % 100;
        double pivot = problem == 't' ? 0 : strtod(rest, 0);
        int is_less = problem == 't' ? less(a, b) : hidden < pivot;
        if (write(in[1], is_less ? "<\n" : hidden == pivot ? "=\n" : ">\n", 2) != 2) break;
    }
    close(in[1]), fclose(heard);
    waitpid(child, &status, 0);
    return right && !status;
}

int main(int count, char **arguments) {
    if (count < 6) return 2;
    if (!strcmp(arguments[1], "pinned")) {
        cpu_set_t core;
        CPU_ZERO(&core);
        CPU_SET(sched_getcpu(), &core);
        sched_setaffinity(0, sizeof core, &core);
    }
    for (seed = atoi(arguments[4]); seed; seed--)
        if (!play(arguments[2][0], atoi(arguments[3]), arguments + 5)) return 1;
}
