#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_int turn;

static void *play(void *side) {
    for (int round = (long)side; round < 2000; round += 2) {
        for (int spins = 0; turn != round; spins++)
            if (spins > 200000) sched_yield();
        turn++;
    }
    return 0;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, 0, play, (void *)1);
    play(0);
    pthread_join(other, 0);
    puts("answer 1 2");
}
