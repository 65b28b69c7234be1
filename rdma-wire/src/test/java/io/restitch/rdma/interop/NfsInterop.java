package io.restitch.rdma.interop;

import static io.restitch.rdma.interop.Testbed.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.rpc.RpcTracker;
import io.restitch.rdma.transport.Operation;
import io.restitch.rdma.transport.TransportTracker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A Java client on our RPC-over-RDMA headers, against the kernel's NFS server. Each row names a
 * packet that shows the data to have gone the way it says, and our tracker must restore the RPC.
 */
@InGuest
class NfsInterop {
  private static final String EXPORT = "/.export";
  private static final Path FILE = Path.of(EXPORT, "file");
  private static final int OFFSET = 7;

  private final Set<Operation> operations = EnumSet.noneOf(Operation.class);
  private final List<byte[]> rpcs = new ArrayList<>();

  @BeforeAll
  static void startTheServer() {
    Testbed.requireGuest();
    // The guest sees this machine's files, so a list of exports here must not come along.
    String script =
        """
        modprobe -a rpcrdma nfsd
        mkdir -p %1$s /run/rpcbind
        for folder in %1$s /var/lib/nfs; do mount -t tmpfs none $folder; done
        touch /var/lib/nfs/etab
        mount -t nfsd none /proc/fs/nfsd
        rpcbind
        exportfs -i -o rw,insecure,no_root_squash,no_subtree_check,fsid=1 192.0.2.0/24:%1$s
        rpc.mountd --port %2$d
        rpc.nfsd --no-nfs-version 4 --rdma=%3$d 2
        """;
    Program.run("sh", "-ec", script.formatted(EXPORT, NfsClient.MOUNT_PORT, NfsClient.PORT));
  }

  @AfterAll
  static void stopTheServer() {
    Program.run("rpc.nfsd", "0");
  }

  @ParameterizedTest
  @CsvSource({
    "INLINE, 101, SEND_ONLY",
    "INLINE, 3001, SEND_MIDDLE",
    "READ_CHUNK, 50001, READ_RESPONSE_MIDDLE",
    "LONG_CALL, 50001, READ_RESPONSE_MIDDLE"
  })
  void writes(NfsClient.Call how, int length, Operation evidence) throws IOException {
    byte[] data = randomBytes(length, length);
    Files.write(FILE, new byte[0]);
    try (Wire wire = Wire.record();
        NfsClient client = new NfsClient(EXPORT, "file")) {
      byte[] call = client.write(OFFSET, data, how);

      assertThat(Arrays.copyOfRange(Files.readAllBytes(FILE), OFFSET, OFFSET + length))
          .isEqualTo(data);
      assertThat(FILE).hasSize(OFFSET + length);
      track(wire, evidence);
      assertThat(rpcs.get(2)).isEqualTo(call);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "INLINE, 101, SEND_ONLY",
    "INLINE, 3001, SEND_MIDDLE",
    "WRITE_CHUNK, 50001, WRITE_MIDDLE",
    "REPLY_CHUNK, 50001, WRITE_MIDDLE"
  })
  void reads(NfsClient.Reply how, int length, Operation evidence) throws IOException {
    byte[] content = randomBytes(length, length + 100);
    byte[] wanted = Arrays.copyOfRange(content, OFFSET, OFFSET + length);
    Files.write(FILE, content);
    try (Wire wire = Wire.record();
        NfsClient client = new NfsClient(EXPORT, "file")) {
      assertThat(client.read(OFFSET, length, how)).isEqualTo(wanted);

      track(wire, evidence);
      byte[] padded = Arrays.copyOf(wanted, (length + 3) & ~3);
      byte[] reply = rpcs.get(3);
      assertThat(Arrays.copyOfRange(reply, 128, reply.length)).isEqualTo(padded);
    }
  }

  /** Collects the LOOKUP, the READ or WRITE, and their replies. */
  private void track(Wire wire, Operation evidence) throws IOException {
    TransportTracker transport = TransportTracker.create();
    RpcTracker.builder(rpc -> rpcs.add(rpc.toByteArray())).attachTo(transport);
    Wire.read(
        wire.stop(),
        packet -> {
          operations.add(packet.opcode().operation());
          transport.onPacket(packet);
        });
    transport.finish();
    assertThat(operations).contains(evidence);
    assertThat(rpcs).hasSize(4);
  }
}
