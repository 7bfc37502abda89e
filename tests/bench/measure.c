/* measure RUNS OUTPUT COMMAND... ['|' COMMAND...]...: run a pipeline into OUTPUT, and print its best time in seconds
 * and the peak memory of that run in KiB, summed over its processes. No shell is started, so none is measured. */
#define _DEFAULT_SOURCE /* wait4 */
#define _DARWIN_C_SOURCE 1
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* No further run starts after this long: noise matters little to a slow command. */
#define PATIENCE_SECONDS 1.5

#ifdef __APPLE__
#define MAXRSS_PER_KIB 1024
#else
#define MAXRSS_PER_KIB 1
#endif

struct cost {
	double seconds;
	long peak_kib;
};

static _Noreturn void fail(const char *what)
{
	perror(what);
	_exit(1);
}

static double now_seconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void start_pipeline(char **words, int output)
{
	int input = open("/dev/null", O_RDONLY);
	for (bool last = false; !last; words++) {
		char **command = words;
		while (*words && strcmp(*words, "|") != 0)
			words++;
		last = !*words;
		int ends[2] = { -1, output };
		if (!last && pipe(ends) != 0)
			fail("pipe");
		pid_t child = fork();
		if (child < 0)
			fail("fork");
		if (child == 0) {
			*words = NULL;
			dup2(input, STDIN_FILENO);
			dup2(ends[1], STDOUT_FILENO);
			close(input);
			close(ends[0]);
			close(ends[1]);
			const char *program = command[0] ? command[0] : "";
			execvp(program, command);
			fail(program);
		}
		close(input);
		close(ends[1]);
		input = ends[0];
	}
}

static struct cost run_pipeline(char **words, const char *output_path)
{
	/* A new file, since ext4 flushes one that was truncated when it is closed. */
	unlink(output_path);
	int output = open(output_path, O_WRONLY | O_CREAT | O_EXCL, 0666);
	if (output < 0)
		fail(output_path);

	double start = now_seconds();
	start_pipeline(words, output);
	long peak_kib = 0;
	bool failed = false;
	struct rusage usage;
	for (int status; wait4(-1, &status, 0, &usage) > 0;) {
		peak_kib += usage.ru_maxrss / MAXRSS_PER_KIB;
		failed |= status != 0;
		if (WIFSIGNALED(status))
			fprintf(stderr, "measure: a process died of signal %d\n", WTERMSIG(status));
	}
	if (failed)
		exit(1);
	return (struct cost){ now_seconds() - start, peak_kib };
}

int main(int argc, char **argv)
{
	if (argc < 4) {
		fputs("usage: measure RUNS OUTPUT COMMAND... ['|' COMMAND...]...\n", stderr);
		return 2;
	}
	double deadline = now_seconds() + PATIENCE_SECONDS;
	struct cost best = run_pipeline(argv + 3, argv[2]);
	for (long runs = strtol(argv[1], NULL, 10); runs > 1 && now_seconds() < deadline; runs--) {
		struct cost cost = run_pipeline(argv + 3, argv[2]);
		if (cost.seconds < best.seconds)
			best = cost;
	}
	printf("%.6f\t%ld\n", best.seconds, best.peak_kib);
	return 0;
}
