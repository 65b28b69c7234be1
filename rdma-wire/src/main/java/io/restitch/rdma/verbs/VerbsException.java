package io.restitch.rdma.verbs;

/** A native library is missing, or a call into one failed. The message names the call and errno. */
public class VerbsException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The C library's error number. */
  private final int errno;

  VerbsException(String message, int errno) {
    super(message);
    this.errno = errno;
  }

  /** Returns the C library's error number, or 0 if the failure has none. */
  public int errno() {
    return errno;
  }

  VerbsException withAdvice(String advice) {
    return new VerbsException(getMessage() + "; " + advice, errno);
  }
}
