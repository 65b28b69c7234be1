package io.restitch.rdma.ud;

import io.restitch.rdma.link.Link;
import io.restitch.rdma.ud.UdInterface.CloseHandler;
import io.restitch.rdma.ud.UdInterface.DropHandler;
import java.util.function.Consumer;

/** What a {@link UdInterfaceBuilder} held when it built an interface. */
record Settings(
    Link link,
    Consumer<UdEndpoint> acceptHandler,
    CloseHandler closeHandler,
    DropHandler dropHandler,
    String name,
    int maxEndpoints,
    int maxWindow,
    int holdWindow,
    long maxSentBytes,
    long maxHeldBytes,
    long tickNs,
    long peerTimeoutNs,
    long keepaliveNs) {}
