@echo off
rem Starts sfmirror. JAVA_HOME picks the Java, and JAVA_OPTS adds options such as -Xmx512m.
setlocal
set "JAVA=java"
if defined JAVA_HOME set "JAVA=%JAVA_HOME%\bin\java"
"%JAVA%" %JAVA_OPTS% -jar "%~dp0..\lib\sfmirror.jar" %*
exit /b %ERRORLEVEL%
