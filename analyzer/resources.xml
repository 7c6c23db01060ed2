<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/toolprof">
    <file>report.js</file>
    <file>report.css</file>
  </gresource>
</gresources>
