package io.restitch.rdma.verbs;

import io.restitch.rdma.verbs.Field.Be16;
import io.restitch.rdma.verbs.Field.Bytes;
import io.restitch.rdma.verbs.Field.I32;
import io.restitch.rdma.verbs.Field.I64;
import io.restitch.rdma.verbs.Field.U16;

/** The constants and structs of the C library, named as in {@link VerbsAbi}. */
final class LibcAbi {
  static final int EPERM = 1;
  static final int EINTR = 4;
  static final int EIO = 5;
  static final int EAGAIN = 11;
  static final int ENOMEM = 12;
  static final int ENODEV = 19;
  static final int EINVAL = 22;
  static final int ENOSYS = 38;
  static final int ENODATA = 61;
  static final int ETIMEDOUT = 110;
  static final int ECONNREFUSED = 111;

  static final int AF_INET = 2;
  static final int AF_INET6 = 10;
  static final int F_SETFL = 4;
  static final int O_NONBLOCK = 2048;
  static final int POLLIN = 1;
  static final int RLIMIT_MEMLOCK = 8;

  private LibcAbi() {}

  static final class Pollfd {
    static final int SIZEOF = 8;
    static final I32 FD = new I32(0);
    static final U16 EVENTS = new U16(4);

    private Pollfd() {}
  }

  static final class Rlimit {
    static final int SIZEOF = 16;
    static final I64 RLIM_CUR = new I64(0);

    private Rlimit() {}
  }

  static final class SockaddrIn {
    static final U16 SIN_FAMILY = new U16(0);
    static final Be16 SIN_PORT = new Be16(2);
    static final Bytes SIN_ADDR = new Bytes(4, 4);

    private SockaddrIn() {}
  }

  static final class SockaddrIn6 {
    static final int SIZEOF = 28;
    static final U16 SIN6_FAMILY = new U16(0);
    static final Be16 SIN6_PORT = new Be16(2);
    static final Bytes SIN6_ADDR = new Bytes(8, 16);
    static final I32 SIN6_SCOPE_ID = new I32(24);

    private SockaddrIn6() {}
  }
}
