/* copy [FILE]: copy FILE to an enlarged pipe or, with no FILE, read standard input and drop it.
 * `copy FILE | copy` is the least that a pipeline of two tools can cost. */
#define _GNU_SOURCE /* F_SETPIPE_SZ */
#include <fcntl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	static char block[64 << 10];
	int input = argc > 1 ? open(argv[1], O_RDONLY) : STDIN_FILENO;
#ifdef F_SETPIPE_SZ
	fcntl(STDOUT_FILENO, F_SETPIPE_SZ, 256 << 10);
#endif
	ssize_t length;
	while ((length = read(input, block, sizeof block)) > 0)
		if (argc > 1 && write(STDOUT_FILENO, block, (size_t)length) != length)
			return 1;
	return length < 0;
}
