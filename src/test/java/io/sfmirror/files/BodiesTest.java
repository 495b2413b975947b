package io.sfmirror.files;

import static io.sfmirror.support.FilesOnDisk.bodyOf;
import static io.sfmirror.support.FilesOnDisk.count;
import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.nth;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.FileBody;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Response;
import io.sfmirror.support.Exit;
import io.sfmirror.support.FilesOnDisk;
import io.sfmirror.support.ScenarioTest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which bodies are downloaded, how they are checked, and what must not keep them away. */
class BodiesTest extends ScenarioTest {
  private FilesOnDisk files;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    files = new FilesOnDisk(s);
    ids = files.uploadAndInit(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"File X", "File", "File 1 and more"})
  void aBodyThatDoesNotMatchItsChecksumIsNotStored(String sent) {
    s.on(bodyOf(ids.get(1)), (request, normal) -> Response.file(FileBody.of(sent)));

    s.syncFinding("failed-files").hasProblem("failed-files", "another checksum");

    files.assertHas(2);
    s.endFault();
    s.sync();
    assertThat(files.textOf(ids.get(1))).isEqualTo("File 1");
  }

  @ParameterizedTest
  @CsvSource({"File, '4 bytes, and its row says 6'", "File 1 and more, more than the 6 bytes"})
  void withoutAChecksumTheSizeHasToMatch(String sent, String complaint) {
    s.top.put("objects", "[Attachment]");
    files.org.attach("Note", files.account, FileBody.of("File 1"));
    s.on(every("rest.body"), (request, normal) -> Response.file(FileBody.of(sent)));

    s.syncFinding("failed-files", "--create-missing").hasProblem("failed-files", complaint);

    assertThat(files.all()).isEmpty();
  }

  @ParameterizedTest(name = "ContentSize {0}")
  @ValueSource(strings = {"2", "700"})
  void theChecksumDecidesAgainstASizeThatHasWrappedAround(String size) {
    files.org.versions.changeSilently(ids.get(0), Map.of("ContentSize", size));

    s.sync();

    assertThat(files.textOf(ids.get(0))).isEqualTo("File 0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"soap", "bulk"})
  void ofFiveArticlesOnlyTheOneWithAFileIsDownloaded(String api) {
    OrgObject articles =
        s.org.define(
            Describes.object(
                "Knowledge__kav",
                "ka0",
                "Name:string:80",
                "Guide__Body__s:base64",
                "Guide__Length__s:int"));
    List<String> five = s.insert(articles, 5);
    articles.changeSilently(five.get(0), Map.of("Guide__Length__s", "0"));
    articles.putBody(
        five.get(2), "Guide__Body__s", FileBody.of("Guide"), Map.of("Guide__Length__s", "5"));
    s.top.put("objects", "[{name: Knowledge__kav, fields: [Guide__Body__s], api: " + api + "}]");

    assertThat(count(s.load(), "owed")).isZero();

    assertThat(files.downloaded()).containsExactly(five.get(2));
    assertThat(files.texts()).containsExactly("Guide");
    s.json("verify", "--deep").exits(Exit.OK);
  }

  @ParameterizedTest(name = "{0} at once, {1} damaged at the end, {3} calls")
  @CsvSource({"1, 0, 1, 9000", "5, 0, 1, 9000", "1, 3, 2, 9000", "1, 30, 3, 9000", "5, 0, 2, 25"})
  void soundAttachmentsArriveBehindTenThatAlwaysFail(
      String connections, int atEnd, int runs, int calls) {
    s.top.put("objects", "[Attachment]");
    s.salesforce.put("connections", connections);
    List<String> all =
        IntStream.range(0, 15 + atEnd)
            .mapToObj(i -> files.org.attach("Note", files.account, FileBody.of("Note " + i)))
            .toList();
    List<String> sound = all.subList(10, 15);
    s.refuse(
        every("rest.body").and(request -> sound.stream().noneMatch(id -> bodyOf(id).test(request))),
        "UNKNOWN_EXCEPTION",
        "An unexpected error occurred.");

    for (int day = 0; day < runs; day++) {
      s.leaveApiCalls(calls);
      s.syncFinding("failed-files", "--create-missing");
      s.passDays(1);
    }

    assertThat(sound)
        .map(files::textOf)
        .containsExactly("Note 10", "Note 11", "Note 12", "Note 13", "Note 14");
  }

  @Test
  void aCommitReadsTheClockOnceSoOneThatStepsBackHidesNoRowFromTheQueue() {
    s.sync();
    files.org.replace(ids.get(0), FileBody.of("New"));

    List<String> sql = s.sync("--verbose").statements();

    // The rows that are queued are those written at or after a time.
    Pattern since = Pattern.compile("sfmirror_file_queue.*\"_synced_at\" >= [^']*('[^']+')");
    List<String> times =
        sql.stream()
            .flatMap(text -> since.matcher(text).results())
            .map(found -> found.group(1))
            .distinct()
            .toList();
    assertThat(times).hasSize(1);
    assertThat(sql)
        .anyMatch(
            text ->
                text.matches("(?is)(merge|insert) into \\S*sf_contentversion.*")
                    && text.contains(times.get(0)));
    assertThat(files.textOf(ids.get(0))).isEqualTo("New");
  }

  @Test
  void aTokenThatExpiresBetweenTwoDownloadsIsRenewed() {
    files.upload(20);
    s.simulator.logins().issueJwtTokens(Duration.ofMinutes(30));
    s.before(nth(2, "rest.body"), () -> s.passHours(1));

    assertThat(count(s.sync(), "downloaded")).isEqualTo(23);

    assertThat(s.sent("token")).hasSize(2);
  }
}
