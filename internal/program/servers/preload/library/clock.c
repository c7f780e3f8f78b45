// The library that is preloaded into a real server. See package preload for what it does.
// It is linked with -nostdlib, so it asks for no particular version of the C library.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define SECOND 1000000000LL
#define MILLISECOND 1000000LL
#define MICROSECOND 1000LL

// The file that simrun writes. clock.go has the offsets.
struct page {
	int64_t now;     // nanoseconds since 1970
	int64_t adopt;   // the process that is to come under simrun's control
	uint64_t random; // the state of the random stream
};

// What an adopted process tells simrun when it has nothing to do.
struct report {
	int64_t next_timer; // 0: none
	int64_t signalled;  // whether it has signalled another process since its last report
};

static volatile struct page *page;
static int control = -1; // the socket to simrun, in an adopted process
static int64_t alarm_at; // when SIGALRM is due, or 0
static int signalled;

__attribute__((constructor)) static void map_page(void) {
	const char *path = getenv("FENCESIM_CLOCK");
	int file = path ? open(path, O_RDWR) : -1;
	if (file < 0) return;
	void *mapped = mmap(0, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (mapped != MAP_FAILED) page = mapped;
	close(file);
}

static int is_virtual(clockid_t clock) {
	if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE) return page != 0;
	return clock == CLOCK_MONOTONIC && control >= 0;
}

int clock_gettime(clockid_t clock, struct timespec *out) {
	if (!is_virtual(clock)) return syscall(SYS_clock_gettime, clock, out);
	int64_t now = page->now;
	out->tv_sec = now / SECOND;
	out->tv_nsec = now % SECOND;
	return 0;
}

int gettimeofday(struct timeval *out, void *zone) {
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	out->tv_sec = now.tv_sec;
	out->tv_usec = now.tv_nsec / MICROSECOND;
	return 0;
}

time_t time(time_t *out) {
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	if (out) *out = now.tv_sec;
	return now.tv_sec;
}

int setitimer(__itimer_which_t which, const struct itimerval *timer, struct itimerval *old) {
	if (!page || which != ITIMER_REAL) return syscall(SYS_setitimer, which, timer, old);
	int64_t delay = timer->it_value.tv_sec * SECOND + timer->it_value.tv_usec * MICROSECOND;
	alarm_at = delay ? page->now + delay : 0;
	return 0;
}

int kill(pid_t process, int number) {
	if (control >= 0 && process != getpid()) signalled = 1;
	return syscall(SYS_kill, process, number);
}

// An adopted process draws from a linear congruential generator, with the constants of Knuth's MMIX.
ssize_t getrandom(void *out, size_t size, unsigned flags) {
	if (control < 0) return syscall(SYS_getrandom, out, size, flags);
	for (size_t i = 0; i < size; i++) {
		page->random = page->random * 6364136223846793005ULL + 1442695040888963407ULL;
		((unsigned char *)out)[i] = page->random >> 56;
	}
	return size;
}

// OpenSSL's generator, which is behind PostgreSQL's gen_random_uuid().
int RAND_bytes(unsigned char *out, int size) {
	return getrandom(out, size, 0) == size;
}

// Redis seeds its hash tables from this file, and the seed decides the order of a set's members.
FILE *fopen64(const char *path, const char *mode) {
	return fopen(page && strcmp(path, "/dev/urandom") == 0 ? "/dev/zero" : path, mode);
}

static void connect_to_simrun(void) {
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	strncpy(address.sun_path, getenv("FENCESIM_CONTROL"), sizeof address.sun_path - 1);
	page->adopt = 0;
	control = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (connect(control, (struct sockaddr *)&address, sizeof address) < 0) _exit(1);
}

// Reports to simrun, and sleeps until its next step. If simrun is gone, the process is on its own again.
static void await_step(int64_t deadline) {
	struct report report = {deadline, signalled};
	if (alarm_at && (!deadline || alarm_at < deadline)) report.next_timer = alarm_at;
	signalled = 0;
	send(control, &report, sizeof report, MSG_NOSIGNAL);

	char step;
	ssize_t count;
	do count = read(control, &step, 1);
	while (count < 0 && errno == EINTR);
	if (count <= 0) {
		close(control);
		control = -1;
	}
}

int epoll_wait(int poller, struct epoll_event *events, int room, int timeout) {
	if (page && control < 0 && page->adopt == getpid()) connect_to_simrun();
	int64_t deadline = control >= 0 && timeout >= 0 ? page->now + timeout * MILLISECOND : 0;
	while (control >= 0) {
		if (alarm_at && alarm_at <= page->now) {
			alarm_at = 0;
			raise(SIGALRM);
		}
		int ready = epoll_pwait(poller, events, room, 0, 0);
		if (ready != 0 || (deadline && deadline <= page->now)) return ready;
		await_step(deadline);
	}
	return epoll_pwait(poller, events, room, timeout, 0);
}
