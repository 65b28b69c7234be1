package io.restitch.rdma.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.restitch.rdma.interop.Program;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Has the C compiler check every constant, offset and size against the installed headers. */
class AbiInterop {
  private static final String HEADERS =
      """
      #include <errno.h>
      #include <fcntl.h>
      #include <infiniband/umad.h>
      #include <infiniband/verbs.h>
      #include <poll.h>
      #include <rdma/rdma_cma.h>
      #include <stddef.h>
      #include <sys/resource.h>
      #define SAME(a, b) _Static_assert((a) == (b), #a " is not " #b);
      #define MEMBER(type, name, at, size) \\
        SAME(offsetof(type, name), at) SAME(sizeof(((type *) 0)->name), size)
      """;

  @TempDir Path folder;

  @Test
  void everyLayoutMatchesTheHeaders() throws Exception {
    List<String> claims = new ArrayList<>();
    for (Class<?> abi : List.of(VerbsAbi.class, CmAbi.class, UmadAbi.class, LibcAbi.class)) {
      addClaims(abi, claims);
    }
    addOrder("IBV_WC_", CompletionStatus.values(), claims);
    addOrder("IBV_GID_TYPE_", GidEntry.Type.values(), claims);
    assertThat(claims).contains("MEMBER(struct ibv_send_wr, wr.ud.remote_qkey, 52, 4)");
    compile(claims);
  }

  @Test
  void aWrongOffsetIsCaught() {
    assertThatThrownBy(() -> compile(List.of("MEMBER(struct ibv_sge, lkey, 8, 4)")))
        .hasMessageContaining("is not 8");
  }

  private void compile(List<String> claims) throws IOException {
    Path source = Files.writeString(folder.resolve("abi.c"), HEADERS + String.join("\n", claims));
    Program.run("gcc", "-fsyntax-only", source.toString());
  }

  private static void addOrder(String prefix, Enum<?>[] values, List<String> claims) {
    for (int i = 0; i < values.length; i++) {
      claims.add("SAME(%s%s, %d)".formatted(prefix, values[i].name(), i));
    }
  }

  private static void addClaims(Class<?> owner, List<String> claims) throws IllegalAccessException {
    String struct = "struct " + lower(owner.getSimpleName().replaceAll("(?<=.)([A-Z])", "_$1"));
    for (var constant : owner.getDeclaredFields()) {
      assertThat(Modifier.isStatic(constant.getModifiers())).isTrue();
      String name = constant.getName();
      Object value = constant.get(null);
      if (value instanceof Field field) {
        String member = lower(name).replace("__", ".");
        claims.add("MEMBER(%s, %s, %d, %d)".formatted(struct, member, field.offset(), size(field)));
      } else {
        String subject = name.equals("SIZEOF") ? "sizeof(" + struct + ")" : name;
        claims.add("SAME(%s, %s)".formatted(subject, value));
      }
    }
    for (Class<?> nested : owner.getDeclaredClasses()) {
      addClaims(nested, claims);
    }
  }

  private static int size(Field field) {
    return switch (field) {
      case Field.Bytes bytes -> bytes.size();
      case Field.U8 _ -> 1;
      case Field.U16 _, Field.Be16 _ -> 2;
      case Field.I32 _, Field.Be32 _ -> 4;
      case Field.I64 _, Field.Be64 _ -> 8;
    };
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
