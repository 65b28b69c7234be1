package io.restitch.rdma.verbs;

import io.restitch.sequencing.Arguments;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The settings of a {@link UmadLink}. */
public final class UmadLinkBuilder {
  final Device device;
  final int mgmtClass;
  final int classVersion;
  final long[] methods = new long[2];
  int oui;
  int responseTimeoutMs = 1000;
  private @Nullable Port port;
  private int gidIndex = -1;

  UmadLinkBuilder(Device device, int mgmtClass, int classVersion) {
    this.device = device;
    this.mgmtClass = Arguments.within("mgmtClass", mgmtClass, 1, 0xFF);
    this.classVersion = Arguments.within("classVersion", classVersion, 0, 0xFF);
  }

  /**
   * Asks for the requests with these methods. A port gives each method to one link only. Without
   * any, the link receives only the responses to its own requests.
   *
   * <p>An ACK has the method of its transfer with the R bit flipped. So a link that answers a Set
   * with a GetResp transfer must also serve Get.
   */
  public UmadLinkBuilder serve(int... requestMethods) {
    for (int method : requestMethods) {
      methods[Arguments.within("method", method, 0, 0x7F) / Long.SIZE] |= 1L << method;
    }
    return this;
  }

  /** Sets the OUI, which the vendor classes 0x30 to 0x4F need. */
  public UmadLinkBuilder oui(int oui) {
    this.oui = Arguments.within("oui", oui, 0, 0xFFFFFF);
    return this;
  }

  /** Sets the port. The default is the first active one. */
  public UmadLinkBuilder port(int number) {
    port = device.port(number);
    return this;
  }

  /**
   * Sets the GID that packets come from. The default is like {@link Port#preferredGid}, but takes
   * IPv4 last: Linux drops a single response that comes over IPv4.
   */
  public UmadLinkBuilder gidIndex(int index) {
    gidIndex = Arguments.within("gidIndex", index, 0, 0xFF);
    return this;
  }

  /**
   * Sets how long the kernel awaits the response to a single request MAD: 1 s by default. It drops
   * a later response, and until then it takes no retry, which the link reports as back pressure.
   */
  public UmadLinkBuilder responseTimeout(Duration timeout) {
    long ms = TimeUnit.MILLISECONDS.convert(timeout);
    responseTimeoutMs = (int) Arguments.within("responseTimeout in ms", ms, 1, Integer.MAX_VALUE);
    return this;
  }

  /** Opens the link, which needs access to {@code /dev/infiniband/umad*}. */
  public UmadLink open() {
    device.lifetime.check();
    Port chosen = port != null ? port : device.activePort();
    return new UmadLink(
        this, chosen, gidIndex < 0 ? chosen.preferredGidForMads() : chosen.gid(gidIndex));
  }
}
