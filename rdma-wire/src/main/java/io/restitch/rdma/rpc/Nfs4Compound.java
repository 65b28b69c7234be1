package io.restitch.rdma.rpc;

import java.util.function.Consumer;

/**
 * Walks the results of an NFSv4 COMPOUND, which have no length prefix: RFC 7531 (4.0), RFC 5662
 * (4.1), RFC 7863 (4.2) and RFC 8276 (extended attributes).
 */
final class Nfs4Compound {
  private static final int STATEID = 16;
  private static final int SESSIONID = 16;
  private static final int VERIFIER = 8;
  private static final int CHANGE_INFO = 20;
  private static final int TIME = 12;
  private static final int RPCSEC_GSS = 6;

  private Nfs4Compound() {}

  static void walk(ResultReader in) {
    in.skip(4); // the status of the last operation
    in.skipOpaque(); // the tag
    each(in, Nfs4Compound::operation);
  }

  private static void operation(ResultReader in) {
    int operation = in.word();
    if (in.word() != 0) {
      in.stop(); // an operation that fails is the last
      return;
    }
    switch (operation) {
      // DELEGPURGE, DELEGRETURN, LOCKT, LOOKUP, LOOKUPP, NVERIFY, OPENATTR, PUTFH, PUTPUBFH,
      // PUTROOTFH, RENEW, RESTOREFH, SAVEFH, SETCLIENTID_CONFIRM, VERIFY, RELEASE_LOCKOWNER
      case 7, 8, 13, 15, 16, 17, 19, 22, 23, 24, 30, 31, 32, 36, 37, 39 -> {}
      // BACKCHANNEL_CTL, DESTROY_SESSION, FREE_STATEID, DESTROY_CLIENTID, RECLAIM_COMPLETE,
      // ALLOCATE, DEALLOCATE, LAYOUTERROR, LAYOUTSTATS, OFFLOAD_CANCEL, CLONE
      case 40, 44, 45, 57, 58, 59, 62, 64, 65, 66, 71 -> {}
      case 3, 5 -> in.skip(8); // ACCESS, COMMIT
      case 4, 12, 14, 20, 21 -> in.skip(STATEID); // CLOSE, LOCK, LOCKU, OPEN_CONFIRM, _DOWNGRADE
      case 6 -> wordsAfter(in, CHANGE_INFO); // CREATE
      case 9 -> attributes(in); // GETATTR
      case 10, 54, 72 -> in.skipOpaque(); // GETFH, SET_SSV, GETXATTR
      case 11, 28, 73, 75 -> in.skip(CHANGE_INFO); // LINK, REMOVE, SETXATTR, REMOVEXATTR
      case 18 -> { // OPEN
        wordsAfter(in, STATEID + CHANGE_INFO + 4);
        delegation(in);
      }
      case 25 -> { // READ
        in.skip(4);
        in.eligibleOpaque();
      }
      case 26 -> readdir(in);
      case 27 -> in.eligibleOpaque(); // READLINK
      case 29 -> in.skip(2 * CHANGE_INFO); // RENAME
      case 33, 52 -> each(in, Nfs4Compound::securityFlavor); // SECINFO, SECINFO_NO_NAME
      case 34, 55, 63 -> words(in); // SETATTR, TEST_STATEID, IO_ADVISE
      case 35, 38 -> in.skip(8 + VERIFIER); // SETCLIENTID, WRITE
      case 41 -> in.skip(SESSIONID + 8); // BIND_CONN_TO_SESSION
      case 42 -> exchangeId(in);
      case 43 -> { // CREATE_SESSION, with the attributes of two channels
        wordsAfter(in, SESSIONID + 8 + 24);
        wordsAfter(in, 24);
      }
      case 46 -> directoryDelegation(in);
      case 47 -> { // GETDEVICEINFO
        opaqueAfter(in, 4);
        words(in);
      }
      case 48 -> { // GETDEVICELIST
        in.skip(8 + VERIFIER);
        in.skipArray(16);
        in.skip(4);
      }
      case 49 -> in.skipArray(8); // LAYOUTCOMMIT: an optional size
      case 50 -> { // LAYOUTGET
        in.skip(4 + STATEID);
        each(in, layout -> opaqueAfter(layout, 24));
      }
      case 51 -> in.skipArray(STATEID); // LAYOUTRETURN: an optional stateid
      case 53 -> in.skip(SESSIONID + 20); // SEQUENCE
      case 56 -> delegation(in); // WANT_DELEGATION
      case 60, 70 -> { // COPY, WRITE_SAME
        in.skipArray(STATEID);
        in.skip(12 + VERIFIER + (operation == 60 ? 8 : 0));
      }
      case 61 -> { // COPY_NOTIFY
        in.skip(TIME + STATEID);
        each(in, Nfs4Compound::location);
      }
      case 67 -> wordsAfter(in, 8); // OFFLOAD_STATUS
      case 68 -> { // READ_PLUS, whose data is not eligible
        in.skip(4);
        each(in, Nfs4Compound::content);
      }
      case 69 -> in.skip(12); // SEEK
      case 74 -> { // LISTXATTRS
        in.skip(8);
        each(in, ResultReader::skipOpaque);
        in.skip(4);
      }
      default -> in.stop();
    }
  }

  private static void readdir(ResultReader in) {
    in.skip(VERIFIER);
    while (in.word() != 0) {
      opaqueAfter(in, 8); // the cookie and the name
      attributes(in);
    }
    in.skip(4);
  }

  private static void delegation(ResultReader in) {
    switch (in.word()) {
      case 0 -> {}
      // Types 4 and 5 (RFC 9754) have the bodies of 1 and 2. Each ends in an access control entry.
      case 1, 4 -> opaqueAfter(in, STATEID + 4 + 12);
      case 2, 5 -> opaqueAfter(in, STATEID + 4 + 12 + 12);
      case 3 -> { // none, with a reason: contention and resource add a promise
        int why = in.word();
        in.skip(why == 1 || why == 2 ? 4 : 0);
      }
      default -> in.stop();
    }
  }

  private static void directoryDelegation(ResultReader in) {
    switch (in.word()) {
      case 0 -> {
        wordsAfter(in, VERIFIER + STATEID);
        words(in);
        words(in);
      }
      case 1 -> in.skip(4);
      default -> in.stop();
    }
  }

  private static void exchangeId(ResultReader in) {
    in.skip(16);
    int protection = in.word();
    if (protection == 1 || protection == 2) {
      words(in);
      words(in);
    } else if (protection != 0) {
      in.stop();
    }
    if (protection == 2) {
      in.skip(16);
      each(in, ResultReader::skipOpaque);
    }
    opaqueAfter(in, 8); // the server's owner
    in.skipOpaque(); // its scope
    each(in, Nfs4Compound::implementation);
  }

  private static void implementation(ResultReader in) {
    in.skipOpaque();
    in.skipOpaque();
    in.skip(TIME);
  }

  private static void securityFlavor(ResultReader in) {
    if (in.word() == RPCSEC_GSS) {
      in.skipOpaque();
      in.skip(8);
    }
  }

  private static void location(ResultReader in) {
    switch (in.word()) {
      case 1, 2 -> in.skipOpaque(); // a name or a URL
      case 3 -> { // a network id and an address
        in.skipOpaque();
        in.skipOpaque();
      }
      default -> in.stop();
    }
  }

  private static void content(ResultReader in) {
    switch (in.word()) {
      case 0 -> opaqueAfter(in, 8); // data
      case 1 -> in.skip(16); // a hole
      default -> {}
    }
  }

  private static void attributes(ResultReader in) {
    words(in);
    in.skipOpaque();
  }

  /** Skips a bitmap, or any other array of words. */
  private static void words(ResultReader in) {
    in.skipArray(4);
  }

  private static void wordsAfter(ResultReader in, int bytes) {
    in.skip(bytes);
    words(in);
  }

  private static void opaqueAfter(ResultReader in, int bytes) {
    in.skip(bytes);
    in.skipOpaque();
  }

  private static void each(ResultReader in, Consumer<ResultReader> element) {
    for (int left = in.word(); left != 0 && in.hasMore(); left--) {
      element.accept(in);
    }
  }
}
