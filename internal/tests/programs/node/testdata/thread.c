// A native addon that starts a thread.
#include <pthread.h>
#include <unistd.h>

static void *sleep_forever(void *unused) {
	for (;;) pause();
	return unused;
}

void *napi_register_module_v1(void *env, void *exports) {
	pthread_t thread;
	pthread_create(&thread, NULL, sleep_forever, NULL);
	return exports;
}
