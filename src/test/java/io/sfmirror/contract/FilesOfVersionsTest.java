package io.sfmirror.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import io.sfmirror.simulator.FileBody;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.FilesOnDisk;
import io.sfmirror.support.OnTrino;
import io.sfmirror.support.VersionsOf;
import io.sfmirror.text.Hashes;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With history, a file stays for as long as a version points to it. */
@OnTrino
class FilesOfVersionsTest extends ContractTest {
  private FilesOnDisk files;
  private String id;

  @BeforeEach
  void oneAttachment() {
    files = new FilesOnDisk(s);
    id = files.org.attach("a.txt", files.account, FileBody.of("first"));
    s.top.put("objects", "[Attachment]");
    s.defaults.put("history", "true");
    s.load();
  }

  private void sync(String... options) {
    s.passHours(1);
    assertThat(s.sync(options).problems()).isEmpty();
    s.passHours(1);
  }

  private void replace(String text) {
    files.org.replaceAttachment(id, FileBody.of(text));
    sync();
  }

  /** The folder has just the files that the versions point to, which have these texts in turn. */
  private void assertVersionsHave(String... texts) {
    assertThat(files.all())
        .containsExactlyInAnyOrderElementsOf(
            Set.copyOf(files.assertWhole("sf_attachment_versions", "body")));
    files.assertWhole("sf_attachment", "body");
    assertThat(new VersionsOf(s, "sf_attachment").values(id, "body_sha256"))
        .containsExactlyElementsOf(Stream.of(texts).map(FilesOfVersionsTest::sha256).toList());
    assertThat(files.texts()).containsExactlyInAnyOrderElementsOf(Set.copyOf(List.of(texts)));
  }

  private static String sha256(String text) {
    return HexFormat.of().formatHex(Hashes.digest("SHA-256").digest(text.getBytes(UTF_8)));
  }

  @Test
  void replacedAndDeletedFilesStayUntilTheirVersionsArePruned() {
    replace("other");
    assertThat(files.textOf(id)).isEqualTo("other");
    s.passDays(2);
    replace("third");
    files.org.attachments.delete(id);
    sync("--reconcile");
    assertVersionsHave("first", "other", "third");

    s.defaults.put("keepHistory", "1d");
    s.syncFinding("shorter-history");
    s.accept("Attachment", "shorter-history");
    sync();
    assertVersionsHave("other", "third");
    s.passDays(2);
    sync();
    assertVersionsHave();
    assertThat(s.db.count("{sfmirror_files}")).isZero();
  }

  @Test
  void theSameContentsAreStoredOnceAndALostFileLosesItsPath() throws IOException {
    skipOnTrino();
    replace("other");
    String second = files.pathOf(id);
    replace("first");
    assertVersionsHave("first", "other", "first");
    s.json("verify", "--deep").exits(Exit.OK);

    Files.delete(files.directory.resolve(second));
    files.org.attachments.delete(id);
    sync("--reconcile");
    assertThat(files.assertWhole("sf_attachment_versions", "body")).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"erase", "rule"})
  void erasuresAndRulesReachThemAll(String how) {
    skipOnTrino();
    replace("other");
    files.org.attachments.delete(id);
    sync();
    assertVersionsHave("first", "other");
    if (how.equals("erase")) {
      s.run("erase", "Attachment", id).exits(Exit.OK);
    } else {
      s.top.put("privacy", "{exclude: [Attachment.Body]}");
      sync();
    }
    assertThat(files.all()).isEmpty();
    assertThat(files.assertWhole("sf_attachment_versions", "body")).isEmpty();
  }

  @Test
  void theyComeAlongToANewDirectory() {
    skipOnTrino();
    replace("other");
    files.org.attachments.delete(id);
    sync();
    s.defaults.put("blobs", "new");
    sync();
    assertThat(new VersionsOf(s, "sf_attachment").values(id, "body"))
        .map(path -> contentOf(s.folder.resolve("new").resolve(path).toFile()))
        .containsExactly("first", "other");
  }

  @Test
  void withoutTheirVersionsTheyAreOrphans() {
    skipOnTrino();
    replace("other");
    s.init("--drop", "--drop-history");
    s.syncFinding("orphan-files");
    s.accept("Attachment", "orphan-files");
    sync();
    assertThat(files.downloaded()).isEmpty();
    assertVersionsHave("other");
  }
}
