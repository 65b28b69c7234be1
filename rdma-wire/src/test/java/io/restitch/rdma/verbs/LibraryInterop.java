package io.restitch.rdma.verbs;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class LibraryInterop {
  @Test
  void aMissingLibraryOrFunctionSaysWhatToInstall() {
    assertThatThrownBy(() -> new Library("libabsent.so.1", "libabsent1").call("anything"))
        .isInstanceOf(VerbsException.class)
        .hasMessageContainingAll("libabsent.so.1", "install rdma-core", "libabsent1");
    assertThatThrownBy(() -> Library.VERBS.call("ibv_absent"))
        .isInstanceOf(VerbsException.class)
        .hasMessageContaining("has no ibv_absent: install rdma-core");
  }
}
