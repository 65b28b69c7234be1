package io.restitch.rdma.cm;

import io.restitch.rdma.value.Bytes;
import java.util.Optional;

/**
 * The body of a CM MAD. Every message is an immutable record, which {@link CmMad} reads and writes.
 */
public sealed interface CmMessage permits CmMessage.ForService, CmMessage.OfConnection, SidrRep {
  /** A request that names a service, and may start its private data with IP addresses. */
  sealed interface ForService extends CmMessage permits Req, SidrReq {
    /** Returns what is asked for. */
    ServiceId serviceId();

    /** Returns the RDMA IP CM's header, if the service is one of its own and has one. */
    default Optional<IpHeader> ipHeader() {
      return serviceId().isIp() ? IpHeader.decode(privateData()) : Optional.empty();
    }

    /** Returns the private data after the RDMA IP CM's header, or all of it if there is none. */
    default Bytes applicationData() {
      return ipHeader().isPresent() ? privateData().from(IpHeader.LENGTH) : privateData();
    }
  }

  /** A message about a connection that a {@link Req} began, which it names by both comm ids. */
  sealed interface OfConnection extends CmMessage permits Mra, Rej, Rep, Rtu, Dreq, Drep, Lap, Apr {
    /** Returns the sender's number for the connection. It is unique on that node only. */
    int localCommId();

    /** Returns the recipient's number for the connection. */
    int remoteCommId();
  }

  /** Returns the kind of message. */
  CmType type();

  /** Returns the application's bytes: always {@link CmType#privateDataLength} of them. */
  Bytes privateData();

  /** Prints the main fields on one line, as in {@code DREQ local=0x1 remote=0x2 qp=17}. */
  StringBuilder appendTo(StringBuilder text);
}
