package io.restitch.rdma.rpc;

import org.jspecify.annotations.Nullable;

/** The names of NFS procedures, and the binding behind {@link Binding#nfs()}. */
public final class Nfs {
  /** The RPC program number of NFS. */
  public static final int PROGRAM = 100003;

  static final Binding BINDING = new ReadResults();

  private static final int ACL_PROGRAM = 100227;
  private static final int COMPOUND = 1;
  private static final int READLINK = 5;
  private static final int READ = 6;
  private static final int V2_ATTRIBUTE_BYTES = 68;
  private static final int V3_ATTRIBUTE_BYTES = 84;

  private static final String[] NONE = {};
  private static final String[] V2 = {
    "NULL", "GETATTR", "SETATTR", "ROOT", "LOOKUP", "READLINK", "READ", "WRITECACHE", "WRITE",
    "CREATE", "REMOVE", "RENAME", "LINK", "SYMLINK", "MKDIR", "RMDIR", "READDIR", "STATFS"
  };
  private static final String[] V3 = {
    "NULL", "GETATTR", "SETATTR", "LOOKUP", "ACCESS", "READLINK", "READ", "WRITE", "CREATE",
    "MKDIR", "SYMLINK", "MKNOD", "REMOVE", "RMDIR", "RENAME", "LINK", "READDIR", "READDIRPLUS",
    "FSSTAT", "FSINFO", "PATHCONF", "COMMIT"
  };
  private static final String[] V4 = {"NULL", "COMPOUND"};
  private static final String[] ACL_V3 = {"NULL", "GETACL", "SETACL"};

  private Nfs() {}

  /**
   * Returns the name of a procedure of NFS version 2, 3 or 4 or of NFSACL version 3, such as {@code
   * READ}; or null for any other.
   */
  public static @Nullable String procedureName(int program, int version, int procedure) {
    String[] names = program == ACL_PROGRAM && version == 3 ? ACL_V3 : NONE;
    if (program == PROGRAM) {
      names =
          switch (version) {
            case 2 -> V2;
            case 3 -> V3;
            case 4 -> V4;
            default -> NONE;
          };
    }
    return procedure >= 0 && procedure < names.length ? names[procedure] : null;
  }

  private static final class ReadResults implements Binding {
    @Override
    public void walk(int program, int version, int procedure, ResultReader results) {
      if (program != PROGRAM) {
        return;
      }
      if (version == 4 && procedure == COMPOUND) {
        Nfs4Compound.walk(results);
      } else if ((version == 2 || version == 3)
          && (procedure == READ || procedure == READLINK)
          && results.word() == 0) {
        if (version == 2) {
          results.skip(procedure == READ ? V2_ATTRIBUTE_BYTES : 0);
        } else {
          results.skip(results.word() == 0 ? 0 : V3_ATTRIBUTE_BYTES);
          results.skip(procedure == READ ? 8 : 0); // count and eof
        }
        results.eligibleOpaque();
      }
    }
  }
}
