classdef (Sealed, Hidden) gbOwner < handle
    % GBOWNER  Frees a gbArray's memory when its last copy goes. It is not for calling.
    %   onCleanup would do, but Octave looks a folder up for each anonymous function.

    % Readable, since Octave denies private access to objects older than CLEAR FUNCTIONS.
    properties (SetAccess = private)
        token
    end

    methods
        function owner = gbOwner(token)
            owner.token = token;
        end

        function delete(owner)
            try
                gbmex('free', owner.token);
            catch  % the folder has left the path
            end
        end
    end
end
