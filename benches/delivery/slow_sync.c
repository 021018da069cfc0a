// Preloaded into a server, this makes each sync of a file take DELAY_MICROS longer. strace can inject such a delay
// too, but slows the other threads' system calls as well.

#define _GNU_SOURCE
#include <sys/syscall.h>
#include <unistd.h>

int fsync(int file) {
    usleep(DELAY_MICROS);
    return (int)syscall(SYS_fsync, file);
}

int fdatasync(int file) {
    usleep(DELAY_MICROS);
    return (int)syscall(SYS_fdatasync, file);
}
