package io.sfmirror.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.cli.Main;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/**
 * How a {@link Child}'s JVM is started. Loading classes would take most of its short life, so they
 * come from a class-data archive, which is made once from a run of the demo.
 */
final class ChildJvm {
  private static List<String> command;

  private ChildJvm() {}

  /** The command line, up to the main class. */
  static synchronized List<String> command() throws IOException {
    if (command == null) {
      Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "child-jvm");
      folder.toFile().deleteOnExit();
      List<String> plain =
          List.of(
              Path.of(System.getProperty("java.home"), "bin", "java").toString(),
              "-Xmx256m",
              "-Daws.disableEc2Metadata=true",
              "-XX:TieredStopAtLevel=1",
              "-XX:+UseSerialGC",
              "--enable-native-access=ALL-UNNAMED",
              "-cp",
              classPathOfJars(folder));
      command = with(plain, "-XX:SharedArchiveFile=" + archive(plain, folder));
    }
    return command;
  }

  /** Only classes from jars are archived, so the class path's folders are packed. */
  private static String classPathOfJars(Path folder) {
    List<String> jars = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      if (Files.isDirectory(Path.of(entry))) {
        String jar = temporary(folder, jars.size() + ".jar");
        int code =
            ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(
                    System.out,
                    System.err,
                    "--create",
                    "--no-compress",
                    "--file",
                    jar,
                    "-C",
                    entry,
                    ".");
        assertThat(code).as("exit code of jar").isZero();
        jars.add(jar);
      } else {
        jars.add(entry);
      }
    }
    return String.join(File.pathSeparator, jars);
  }

  /** A JVM that cannot make an archive leaves none, and then starts without it. */
  private static String archive(List<String> java, Path folder) throws IOException {
    String archive = temporary(folder, "classes.jsa");
    new ProcessBuilder(
            with(java, "-XX:ArchiveClassesAtExit=" + archive, Main.class.getName(), "demo"))
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .start()
        .onExit()
        .join();
    return archive;
  }

  private static String temporary(Path folder, String name) {
    File file = folder.resolve(name).toFile();
    file.deleteOnExit();
    return file.toString();
  }

  private static List<String> with(List<String> command, String... more) {
    return Stream.concat(command.stream(), Stream.of(more)).toList();
  }
}
