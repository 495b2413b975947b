# In the folder that has sfmirror.jar (target, or lib in the archive):
#   docker build -t sfmirror -f ../sample-config/deploy/Dockerfile .
# The jar must be the universal one, or that for Linux on the image's processor, even on a Mac.
FROM eclipse-temurin:17-jre
# With sfmirror-entra.jar, if it is there.
COPY sfmirror*.jar /opt/sfmirror/
# A run of the demo records the classes that sfmirror loads, so that later ones start sooner.
RUN java -XX:ArchiveClassesAtExit=/opt/sfmirror/sfmirror.jsa -Xlog:disable -jar /opt/sfmirror/sfmirror.jar demo
USER 10001
WORKDIR /etc/sfmirror
ENTRYPOINT ["java", "-XX:SharedArchiveFile=/opt/sfmirror/sfmirror.jsa", "-Xlog:disable", "-Xmx512m", "-jar", "/opt/sfmirror/sfmirror.jar"]
CMD ["--help"]
