"""From stored responses to the data set folder, and on to other formats."""
